#include "usd/stages.h"

#include <stdlib.h>
#include <string.h>

void need_openusd(void)
{
    if (!getenv("IBLKIT_USD"))
        skip();
}

test_path write_layer(const fixture *f, const char *name, const char *text)
{
    need_openusd();
    char *quoted = strdup(text);
    require(quoted, "out of memory");
    for (char *c = quoted; (c = strchr(c, '\''));)
        *c = '"';
    for (char *c = quoted; (c = strstr(c, " }"));)
        *c = '\n';
    const test_path path = scratch_path(f, name);
    write_file(path.text, quoted, strlen(quoted));
    free(quoted);
    return path;
}

ibl_scene *open_layer(const fixture *f, const char *path)
{
    need_openusd();
    ibl_scene *scene = NULL;
    assert_ok(f->context, ibl_scene_open(f->context, path, NULL, &scene));
    return scene;
}

ibl_scene *open_stage(const fixture *f, const char *text)
{
    return open_layer(f, write_layer(f, "stage.usda", text).text);
}

ibl_scene_node *node_named(const ibl_scene *scene, const char *name)
{
    ibl_scene_node *node = ibl_scene_find_node(scene, name);
    require(node, "there is no node %s", name);
    return node;
}

void pose_at(const fixture *f, ibl_scene *scene, float seconds)
{
    assert_int_equal(scene->animation_count, 1);
    assert_ok(f->context, ibl_scene_pose(f->context, scene, scene->animations[0], seconds));
}
