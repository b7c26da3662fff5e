iblkit_test(panorama_to_cube)
iblkit_test(resample)
iblkit_test(summary)
