iblkit_test(resample)
iblkit_test(summary)
