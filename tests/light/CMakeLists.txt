iblkit_test(split_sum)
