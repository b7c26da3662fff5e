/* What the comparison of renders with Babylon.js cannot see: sharing, other exporters' habits, and
 * bad files. */
#include "base/context.h"
#include "support/scenes.h"
#include "support/seeds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Documents are written with ' for ". */
#define TRIANGLE "'positions':[0,0,1, 1,0,1, 0,1,1],'indices':[0,1,2]"
#define QUAD                                                                                       \
    "'positions':[0,0,0, 1,0,0, 0,1,0, 5,5,5, 6,5,5, 5,6,5],'indices':[0,1,2,3,4,5],"              \
    "'uvs':[0,0, 1,0, 0,1, 0,0, 1,0, 0,1]"
#define PIXEL                                                                                      \
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQ" \
    "IAX8jx0gAAAABJRU5ErkJggg=="
#define TEXTURE "{'name':'pixel','base64String':'" PIXEL "','hasAlpha':1,'wAng':1}"

static const char everything[] =
    "{'producer':{'name':'Hand','version':'2'},'clearColor':[0.5,0,1],'ambientColor':[1,1,0],"
    "'metadata':{'level':3},'activeCameraID':'b','fogMode':1,"
    "'cameras':[{'id':'a','position':[0,0,-5],'rotation':[0,0,0]},"
    " {'id':'b','name':'B','alpha':0,'beta':1.5707963,'radius':4,'lockedTargetId':'arm'}],"
    "'lights':[{'type':2,'direction':[0,0,1],'angle':1,'exponent':2,'range':1.79e308},"
    " {'type':3,'parentId':'arm'},{'type':0,'intensityMode':1,'falloffType':2,'range':9}],"
    "'transformNodes':[{'id':'arm','name':'arm','uniqueId':7,'position':[0,2,3]}],"
    "'materials':[{'id':'s','diffuseTexture':" TEXTURE ",'bumpTexture':" TEXTURE "},"
    " {'id':'p','customType':'BABYLON.PBRMaterial','metallicTexture':" TEXTURE ","
    "  'clearCoat':{'isEnabled':true},'sheen':{'isEnabled':true}},"
    " {'id':'sky','reflectionTexture':{'name':'x','isCube':true,'coordinatesMode':5}}],"
    "'multiMaterials':[{'id':'m','materials':['s','p',null]}],"
    "'geometries':{'vertexData':[{'id':'g'," QUAD "}]},"
    "'meshes':[{'name':'split','geometryId':'g','materialId':'m','parentId':7,'subMeshes':["
    "  {'materialIndex':1,'indexStart':3,'indexCount':3},{'indexCount':3},{'indexCount':0}],"
    "  'instances':[{'name':'copy','position':[1,0,0],'pivotMatrix':null}]},"
    " {'name':'faded'," TRIANGLE ",'visibility':0.5,'colors':[1,0,0, 0,1,0, 0,0,1],"
    "  'normals':[0,0,-1, null,'NaN',0, 0,0,-1],'tangents':[1,0,0,1, 1,0,0,1, 1,0,0,1],"
    "  'materialId':'s','lodMeshIds':['coarse'],"
    "  'thinInstances':{'matrixData':[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]}},"
    " {'id':'coarse'," TRIANGLE "},{'materialId':'sky'," TRIANGLE "}]}";

#define IDENTITY "[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]"
#define KEYS(from, to)                                                                             \
    "'framePerSecond':10,'keys':[{'frame':0,'values':" from "},{'frame':20,'values':" to "}]"

/* The third vertex follows the second bone, and the first no bone. */
static const char animated[] =
    "{'meshes':[{'id':'m'," TRIANGLE ",'skeletonId':0,'morphTargetManagerId':0,"
    " 'matricesIndices':[2,-16777216,1],'matricesWeights':[1,0,0,0, 1,0,0,0, 1,0,0,0],"
    " 'instances':[{'position':[-9,0,0]}],"
    " 'animations':[{'property':'rotation.y'," KEYS(
        "[0]",
        "[6.2831853]") "},"
                       "  {'property':'visibility'," KEYS(
                           "[0]",
                           "[1]") "}]}],"
                                  "'skeletons':[{'id':0,'bones':[{'matrix':" IDENTITY
                                  ",'parentBoneIndex':-1},"
                                  " {'id':'m','matrix':" IDENTITY ",'parentBoneIndex':0}]}],"
                                  "'morphTargetManagers':[{'id':0,'targets':[{'id':'t','positions':"
                                  "[0,0,1, 5,0,1, 0,1,1]}]}],"
                                  "'animationGroups':[{'name':'wave','targetedAnimations':["
                                  " {'targetId':'t','animation':{'property':'influence'," KEYS(
                                      "[0]",
                                      "[1]") "}},"
                                             " {'targetId':'m','animation':{'property':'_matrix'"
                                             "," KEYS(
                                                 IDENTITY,
                                                 "[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,4,2,1]") "}}]}]}";

static char *with_quotes(const char *text)
{
    char *copy = strdup(text);
    require(copy, "out of memory");
    for (char *c = copy; (c = strchr(c, '\''));)
        *c = '"';
    return copy;
}

static void write_document(const fixture *f, const char *name, const char *text)
{
    char *json = with_quotes(text);
    write_file(scratch_path(f, name).text, json, strlen(json));
    save_seed("babylon", json, strlen(json));
    free(json);
}

static ibl_status try_text(const fixture *f, const char *text, ibl_scene **scene)
{
    write_document(f, "scene.babylon", text);
    return ibl_scene_open(f->context, scratch_path(f, "scene.babylon").text, NULL, scene);
}

static ibl_scene *open_text(const fixture *f, const char *text)
{
    ibl_scene *scene;
    assert_ok(f->context, try_text(f, text, &scene));
    return scene;
}

static void assert_point(const float *point, float x, float y, float z)
{
    assert_near(point[0], x, 1e-4);
    assert_near(point[1], y, 1e-4);
    assert_near(point[2], z, 1e-4);
}

static void a_whole_scene_fills_the_model(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_text(f, everything);
    assert_string_equal(scene->metadata.generator, "Hand 2");
    assert_string_equal(scene->metadata.extras, "{\"level\":3}");
    assert_point(scene->clear_color, 0.21404f, 0, 1);
    assert_int_equal(scene->triangle_count, 5);
    assert_int_equal(scene->light_count, 4);
    assert_true(scene->lights[0]->range == 0 && scene->lights[2]->range == 9);
    assert_true(has_warning(scene, "fog") && has_warning(scene, "x_px.jpg"));

    assert_string_equal(scene->active_camera->name, "B");
    assert_point(scene->active_camera->world + 12, 4, 2, -3);
    assert_point(scene->active_camera->world + 8, 1, 0, 0);

    const ibl_scene_node *split = ibl_scene_find_node(scene, "split");
    assert_string_equal(split->parent->name, "arm");
    assert_ptr_equal(ibl_scene_find_node(scene, "copy")->mesh, split->mesh);
    assert_int_equal(split->mesh->primitive_count, 2);
    const ibl_primitive *parts = split->mesh->primitives;
    assert_int_equal(parts[0].material->shading, IBL_SHADING_PBR);
    assert_int_equal(parts[1].material->alpha_mode, IBL_ALPHA_MASK);
    assert_int_equal(parts[0].positions->count, 3);
    assert_ptr_equal(parts[0].positions->buffer, parts[1].positions->buffer);
    assert_point(parts[0].bounds.min, 5, 5, -5);
    assert_near(ibl_scene_find_node(scene, "faded")->mesh->primitives->material->base_color[3], 0.5,
                0);
    assert_ok(f->context, ibl_scene_decode_images(f->context, scene));
    ibl_scene_destroy(f->context, scene);
}

static void clones_share_their_geometry(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_text(
        f, "{'geometries':{'vertexData':[{'id':'g'," TRIANGLE "}]},'materials':[{'id':'red'}],"
           "'meshes':[{'geometryId':'g'},{'geometryId':'g'},{'geometryId':'g','materialId':'red'},"
           "{'name':'lost','geometryId':'h'}]}");
    assert_ptr_equal(scene->nodes[0]->mesh, scene->nodes[1]->mesh);
    assert_int_equal(scene->mesh_count, 2);
    assert_int_equal(scene->buffer_count, 2);
    assert_true(has_warning(scene, "\"lost\" is left out"));
    ibl_scene_destroy(f->context, scene);
}

static void a_pivot_is_undone_after_the_turn(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_text(f, "{'meshes':[{" TRIANGLE ",'scaling':[2,2,2],"
                                    "'pivotMatrix':[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,-1,1]}]}");
    assert_point(scene->bounds.max, 2, 2, -1);
    ibl_scene_destroy(f->context, scene);
}

static void curves_and_groups_are_animations(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_text(f, animated);
    assert_int_equal(scene->animation_count, 2);
    assert_true(has_warning(scene, "\"visibility\" are left out"));
    assert_point(scene->bounds.max, 1, 1, -1);
    assert_ok(f->context, ibl_scene_pose(f->context, scene, scene->animations[0], 1));
    assert_point(scene->bounds.max, 0, 1, 1); /* half a turn */
    assert_string_equal(scene->animations[1]->name, "wave");
    assert_ok(f->context, ibl_scene_pose(f->context, scene, scene->animations[1], 1));
    assert_point(scene->bounds.max, 3, 3, -1);
    assert_point(scene->bounds.min, -9, 0, -2);
    ibl_scene_destroy(f->context, scene);
}

#define BINARY_MESH(file, index_count)                                                             \
    "{'meshes':[{'delayLoadingFile':'" file "','_binaryInfo':{"                                    \
    "'positionsAttrDesc':{'count':9,'offset':0},'subMeshesAttrDesc':{'count':1,'offset':48},"      \
    "'indicesAttrDesc':{'count':" index_count ",'offset':36}}}]}"

static void write_delayed_files(const fixture *f)
{
    const struct {
        float positions[9];
        uint32_t indices[3], submesh[5];
    } data = {{0, 0, 1, 1, 0, 1, 0, 1, 1}, {0, 1, 2}, {0, 0, 3, 0, 3}};
    write_file(scratch_path(f, "a.babylonbinarymeshdata").text, &data, sizeof data);
    write_file(scratch_path(f, "private.key").text, &data, sizeof data);
    write_document(f, "a.babylonmeshdata", "{" TRIANGLE "}");
    write_document(f, "bad.babylonmeshdata", "{'positions':[0,0,'x']}");
}

static void delay_loaded_files_give_the_same_mesh(void **state)
{
    const fixture *f = *state;
    write_delayed_files(f);
    const char *const documents[] = {
        "{'meshes':[{" TRIANGLE "}]}", BINARY_MESH("a.babylonbinarymeshdata", "3"),
        "{'meshes':[{'delayLoadingFile':'a.babylonmeshdata'}]}",
        ("{'meshes':[{'geometryId':'g'}],"
         "'geometries':{'vertexData':[{'id':'g','delayLoadingFile':'a.babylonmeshdata'}]}}")};
    for (size_t i = 0; i < IBL_COUNT(documents); i++) {
        ibl_scene *scene = open_text(f, documents[i]);
        assert_int_equal(scene->triangle_count, 1);
        assert_point(scene->bounds.max, 1, 1, -1);
        ibl_scene_destroy(f->context, scene);
    }
}

static void bad_files_are_refused_by_place(void **state)
{
    const fixture *f = *state;
    write_delayed_files(f);
    assert_int_equal(symlink("private.key", scratch_path(f, "link.babylonbinarymeshdata").text), 0);
    const struct {
        const char *text, *words;
    } cases[] = {
        {"{'meshes':[{'positions':[0,0,0],'indices':[0,0,9]}]}", "meshes[0]: index 9 is out"},
        {"{'meshes':[{'positions':[0,0,0],'indices':[0,-1,0]}]}", "meshes[0].indices[1]"},
        {"{'meshes':[{'positions':[0,0,0,0]}]}", "no multiple of 3"},
        {"{'meshes':[{'positions':[0,1e39,0]}]}", "meshes[0].positions[1]"},
        {"{'meshes':[{" TRIANGLE ",'uvs':[0,0]}]}", "uvs has only 2"},
        {"{'meshes':[{" TRIANGLE ",'subMeshes':[{'indexStart':4294967295,'indexCount':3}]}]}",
         "there are only 3"},
        {"{'meshes':[{" TRIANGLE ",'thinInstances':{'instancesCount':1e9}}]}", "instancesCount"},
        {"{'meshes':[{'id':'a','parentId':'b'},{'id':'b','parentId':'a'}]}", "its own ancestor"},
        {"{'meshes':[{'instances':[{'position':[1,2]}]}]}", "meshes[0].instances[0].position"},
        {"{'lights':[{'animations':1}]}", "lights[0].animations: must be an array"},
        {"{'meshes':[],'skeletons':[{'bones':[{'animations':1}]}]}",
         "skeletons[0].bones[0].animations"},
        {"{'meshes':[],'morphTargetManagers':[{'targets':[{'animations':1}]}]}",
         "Managers[0].targets[0].anim"},
        {"{'meshes':[null]}", "meshes[0]: must be an object"},
        {"{'meshes':[{'name':'caf\xE9'}]}", "not UTF-8"},
        {BINARY_MESH("a.babylonbinarymeshdata", "4000000000"), "the file has only 68"},
        {"{'meshes':[{'delayLoadingFile':'bad.babylonmeshdata'}]}",
         "babylonmeshdata: positions[2]"},
    };
    ibl_scene *scene;
    for (size_t i = 0; i < IBL_COUNT(cases); i++)
        assert_refused(f->context, try_text(f, cases[i].text, &scene), IBL_ERROR_MALFORMED,
                       cases[i].words);
    assert_refused(f->context, try_text(f, BINARY_MESH("gone.babylonbinarymeshdata", "3"), &scene),
                   IBL_ERROR_IO, "gone.babylonbinarymeshdata");
    assert_refused(f->context, try_text(f, BINARY_MESH("private.key", "3"), &scene),
                   IBL_ERROR_UNSUPPORTED, "is not a .babylon");
    assert_refused(f->context, try_text(f, BINARY_MESH("link.babylonbinarymeshdata", "3"), &scene),
                   IBL_ERROR_UNSUPPORTED, "is not a .babylon");
}

#define TEXTURED(start, name)                                                                      \
    start "{\r\n'materials':[{'id':'é','name':'Matériau','diffuseTexture':{'name':'" name "'}}],"  \
          "\r\n'meshes':[{'materialId':'\\u00e9'," TRIANGLE "}]}\r\n"

static void text_from_windows_loads_like_clean_text(void **state)
{
    const fixture *f = *state;
    ibl_scene *source = open_text(f, everything);
    assert_int_equal(mkdir(scratch_path(f, "cartes").text, 0700), 0);
    write_file(scratch_path(f, "cartes/été 1.png").text, source->images[0]->bytes,
               source->images[0]->size);
    ibl_scene_destroy(f->context, source);
    ibl_scene *scene = open_text(f, TEXTURED("\xEF\xBB\xBF", "cartes\\\\été 1.png"));
    assert_int_equal(scene->warning_count, 0);
    assert_string_equal(scene->materials[0]->name, "Matériau");
    assert_non_null(scene->materials[0]->maps[IBL_MAP_BASE_COLOR]);
    ibl_scene_destroy(f->context, scene);
    scene = open_text(f, TEXTURED("", "cartes/%C3%A9té%201.png"));
    assert_int_equal(scene->image_count, 1);
    ibl_scene_destroy(f->context, scene);
}

static void an_embedded_texture_is_stored_once(void **state)
{
    const fixture *f = *state;
    ibl_scene *scene = open_text(f, everything);
    assert_int_equal(scene->image_count, 1);
    ibl_scene_destroy(f->context, scene);
}

static void textures_that_cannot_be_used_are_named(void **state)
{
    const fixture *f = *state;
    assert_int_equal(mkfifo(scratch_path(f, "pipe.png").text, 0600), 0);
    const char *const cases[][2] = {
        {TEXTURED("", "gone.png"), "gone.png: cannot open"},
        {TEXTURED("", "C:\\\\maps\\\\a.png"), "absolute path"},
        {TEXTURED("", "https://example.invalid/a.png"), "is a URL"},
        {TEXTURED("", "pipe.png"), "not a regular file"},
        {TEXTURED("", "scene.babylon"), "is not a PNG"},
    };
    for (size_t i = 0; i < IBL_COUNT(cases); i++) {
        ibl_scene *scene = open_text(f, cases[i][0]);
        require(has_warning(scene, cases[i][1]), "no warning says: %s", cases[i][1]);
        assert_int_equal(scene->image_count, 0);
        ibl_scene_destroy(f->context, scene);
    }
}

/* Joining each curve's keys with all the others' takes their product. */
static void a_small_file_may_not_copy_without_end(void **state)
{
    const fixture *f = *state;
    const test_path path = scratch_path(f, "keys.babylon");
    FILE *file = fopen(path.text, "w");
    require(file, "cannot write");
    for (int i = 0; i < 10000; i++)
        (void)fprintf(file, "%s{\"property\":\"position.x\",\"keys\":[{\"frame\":%d}]}",
                      i ? "," : "{\"transformNodes\":[{\"animations\":[", i);
    assert_true(fputs("]}]}", file) >= 0 && fclose(file) == 0);
    ibl_scene *scene;
    assert_refused(f->context, ibl_scene_open(f->context, path.text, NULL, &scene), IBL_ERROR_LIMIT,
                   "expand past the limit");
}

/* Writes each text as often as its count says. */
typedef struct repeated {
    const char *text;
    int count;
} repeated;

/* Never gives memory back, and runs out at 400 MB. */
static void *allocate_capped(void *user, size_t size)
{
    const size_t taken = atomic_fetch_add((atomic_size_t *)user, size) + size;
    return taken > 400000000 ? NULL : aligned_alloc(64, (size + 63) / 64 * 64);
}

static void release_capped(void *user, void *block)
{
    (void)user;
    free(block);
}

static void check_expansion(const fixture *f, const repeated *parts)
{
    const test_path path = scratch_path(f, "copies.babylon");
    FILE *file = fopen(path.text, "w");
    require(file, "cannot write");
    for (; parts->text; parts++)
        for (int i = 0; i < parts->count; i++)
            for (const char *c = parts->text; *c; c++)
                (void)fputc(*c == '\'' ? '"' : *c, file);
    assert_int_equal(fclose(file), 0);
    atomic_size_t taken = 0;
    const ibl_context_options options = {.allocator = {allocate_capped, release_capped, &taken}};
    ibl_context *context = NULL;
    assert_int_equal(ibl_context_create(&options, &context), IBL_OK);
    ibl_scene *scene;
    assert_refused(context, ibl_scene_open(context, path.text, NULL, &scene), IBL_ERROR_LIMIT,
                   "expand past the limit of 256 MiB");
    ibl_context_destroy(context);
}

static void the_limit_comes_before_memory_runs_out(void **state)
{
    const fixture *f = *state;
    /* Indices that do not start at 0 are copied, to count from their lowest. */
    check_expansion(
        f, (repeated[]){{"{'geometries':{'vertexData':[{'id':'g','indices':[1,2,3", 1},
                        {",1,2,3", 999999},
                        {"],'positions':[0,0,0,0,0,0,1,0,0,0,1,0]}]},'meshes':[{}", 1},
                        {",{'geometryId':'g'},{'geometryId':'g','useFlatShading':true}", 100},
                        {"]}", 1},
                        {0}});
    /* Each instance has its own copy of the bones, with their names. */
    check_expansion(f, (repeated[]){{"{'skeletons':[{'id':1,'bones':[{'name':'", 1},
                                    {"long", 100000},
                                    {"'}]}],'meshes':[{'positions':[0,0,0,1,0,0,0,1,0],"
                                     "'skeletonId':1,'instances':[{}",
                                     1},
                                    {",{}", 2000},
                                    {"]}]}", 1},
                                    {0}});
    /* A file counts once, however often it is named. */
    static const float zeros[300000];
    write_file(scratch_path(f, "a.babylonbinarymeshdata").text, zeros, sizeof zeros);
    check_expansion(f, (repeated[]){{"{'meshes':[{}", 1},
                                    {",{'delayLoadingFile':'a.babylonbinarymeshdata','_binaryInfo':"
                                     "{'positionsAttrDesc':{'count':300000}}}",
                                     1000},
                                    {"]}", 1},
                                    {0}});
}

static void a_long_chain_of_parents_loads(void **state)
{
    const fixture *f = *state;
    enum { DEPTH = 50000 };
    FILE *file = fopen(scratch_path(f, "deep.babylon").text, "w");
    require(file, "cannot write");
    for (int i = 0; i < DEPTH; i++)
        (void)fprintf(file, "%s{\"uniqueId\":%d,\"parentId\":%d,\"position\":[1,0,0]}",
                      i ? "," : "{\"transformNodes\":[", i, i + 1);
    assert_true(fputs("]}", file) >= 0 && fclose(file) == 0);
    ibl_scene *scene;
    assert_ok(f->context,
              ibl_scene_open(f->context, scratch_path(f, "deep.babylon").text, NULL, &scene));
    assert_point(scene->nodes[DEPTH - 1]->world + 12, DEPTH, 0, 0);
    ibl_scene_destroy(f->context, scene);
}

static void every_truncation_is_refused(void **state)
{
    const fixture *f = *state;
    char *json = with_quotes(everything);
    for (size_t size = 0; size < strlen(json); size++) {
        ibl_scene *scene;
        assert_int_equal(ibl_scene_from_bytes(f->context, json, size, NULL, &scene),
                         IBL_ERROR_MALFORMED);
    }
    free(json);
}

static void any_allocation_may_fail(void **state)
{
    fixture *f = *state;
    write_delayed_files(f);
    const char *const documents[] = {everything, animated,
                                     BINARY_MESH("a.babylonbinarymeshdata", "3"),
                                     "{'meshes':[{'delayLoadingFile':'a.babylonmeshdata'}]}"};
    test_path path = scratch_path(f, "scene.babylon");
    for (size_t i = 0; i < IBL_COUNT(documents); i++) {
        write_document(f, "scene.babylon", documents[i]);
        sweep_allocation_failures(f, open_and_destroy, path.text);
    }
}

static void exported_files_load_whole(void **state)
{
    const fixture *f = *state;
    const struct {
        const char *name;
        uint32_t triangles, lights, images;
    } files[] = {
        {"babylon/Instances.babylon", 36, 1, 0},
        {"babylon/MultiMatOpacity.babylon", 1544, 1, 0},
        {"babylon/Std_Textures/Std_Textures.babylon", 5320, 1, 5},
        {"babylon/all_lights.babylon", 0, 4, 0},
    };
    for (size_t i = 0; i < IBL_COUNT(files); i++) {
        ibl_scene *scene;
        assert_ok(f->context,
                  ibl_scene_open(f->context, corpus_path(files[i].name).text, NULL, &scene));
        assert_int_equal(scene->triangle_count, files[i].triangles);
        assert_int_equal(scene->light_count, files[i].lights);
        assert_int_equal(scene->image_count, files[i].images);
        assert_int_equal(scene->warning_count, 0);
        ibl_scene_destroy(f->context, scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_whole_scene_fills_the_model),
        FIXTURE_TEST(clones_share_their_geometry),
        FIXTURE_TEST(a_pivot_is_undone_after_the_turn),
        FIXTURE_TEST(curves_and_groups_are_animations),
        FIXTURE_TEST(delay_loaded_files_give_the_same_mesh),
        FIXTURE_TEST(bad_files_are_refused_by_place),
        FIXTURE_TEST(text_from_windows_loads_like_clean_text),
        FIXTURE_TEST(an_embedded_texture_is_stored_once),
        FIXTURE_TEST(textures_that_cannot_be_used_are_named),
        FIXTURE_TEST(a_small_file_may_not_copy_without_end),
        FIXTURE_TEST(the_limit_comes_before_memory_runs_out),
        FIXTURE_TEST(a_long_chain_of_parents_loads),
        FIXTURE_TEST(every_truncation_is_refused),
        FIXTURE_TEST(any_allocation_may_fail),
        FIXTURE_TEST(exported_files_load_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
