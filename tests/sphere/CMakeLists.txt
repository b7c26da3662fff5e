iblkit_test(overlap)
iblkit_test(resample)
iblkit_test(summary)
