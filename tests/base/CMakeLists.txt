iblkit_test(parallel)
