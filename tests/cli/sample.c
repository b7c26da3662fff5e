#include "cli/sample.h"

#include "support/textures.h"

#include <stdio.h>
#include <unistd.h>

void write_sample(const fixture *f, const char *name, uint32_t height, float gain)
{
    write_panorama(f, name, height, paint_direction, gain);
}

bool exists(const fixture *f, const char *name)
{
    return access(scratch_path(f, name).text, F_OK) == 0;
}

json_t *json_from(const fixture *f, const char *arguments)
{
    const command_result result = run_iblkit(f, "%s --json", arguments);
    assert_succeeds(result);
    json_t *value = json_loads(result.out, 0, NULL);
    require(value, "not JSON: %s", result.out);
    return value;
}

ibl_sh sh_from(const fixture *f, const char *arguments)
{
    char line[TEST_PATH_SIZE];
    (void)snprintf(line, sizeof line, "sh %s", arguments);
    json_t *printed = json_from(f, line);
    const json_t *rows = json_object_get(printed, "irradiance");
    assert_int_equal(json_array_size(rows), 9);
    ibl_sh sh;
    for (size_t k = 0; k < 9; k++)
        for (size_t c = 0; c < 3; c++)
            sh.irradiance[k][c] =
                (float)json_number_value(json_array_get(json_array_get(rows, k), c));
    json_decref(printed);
    return sh;
}
