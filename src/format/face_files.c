#include "format/face_files.h"

#include "format/filesystem.h"
#include "iblkit/file.h"

#include <string.h>
#include <strings.h>

static const char *const namings[][6] = {
    {"px", "nx", "py", "ny", "pz", "nz"},
    {"posx", "negx", "posy", "negy", "posz", "negz"},
    {"pos_x", "neg_x", "pos_y", "neg_y", "pos_z", "neg_z"},
    {"pos-x", "neg-x", "pos-y", "neg-y", "pos-z", "neg-z"},
    {"positivex", "negativex", "positivey", "negativey", "positivez", "negativez"},
    {"positive_x", "negative_x", "positive_y", "negative_y", "positive_z", "negative_z"},
    {"xpos", "xneg", "ypos", "yneg", "zpos", "zneg"},
    {"xp", "xn", "yp", "yn", "zp", "zn"},
    {"+x", "-x", "+y", "-y", "+z", "-z"},
    {"x+", "x-", "y+", "y-", "z+", "z-"},
    {"right", "left", "top", "bottom", "front", "back"},
    {"right", "left", "up", "down", "front", "back"},
    {"ft", "bk", "up", "dn", "rt", "lf"},
};

/* A file name with a face's word in it. */
typedef struct pattern {
    const char *name;
    size_t start; /* of the word */
    const char *rest;
    const char *const *words;
} pattern;

typedef struct search {
    ibl_context *context;
    char **names;
    size_t count, capacity;
    pattern best;
    const char *found[6];
    int found_count;
    const char *rival; /* a face of a second whole set */
} search;

const char *ibl_face_name(uint32_t face)
{
    return namings[0][face];
}

static bool is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

static bool is_upper(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

/* The word may be glued to what comes before it, but "copyright" and "upper" have no face in them.
 */
static bool is_word_at(const char *name, size_t start, const char *word)
{
    const size_t length = strlen(word);
    if (strncasecmp(name + start, word, length) != 0 || is_lower(name[start + length]))
        return false;
    return name + start + length == ibl_path_extension(name) || start == 0 ||
           !is_lower(name[start - 1]) || is_upper(name[start]);
}

static const char *find_sibling(const search *s, const pattern *p, const char *word)
{
    const size_t length = strlen(word);
    for (size_t i = 0; i < s->count; i++) {
        const char *name = s->names[i];
        if (strncmp(name, p->name, p->start) == 0 &&
            strncasecmp(name + p->start, word, length) == 0 &&
            strcasecmp(name + p->start + length, p->rest) == 0)
            return name;
    }
    return NULL;
}

static void try_pattern(search *s, const pattern *p)
{
    const char *found[6];
    int count = 0;
    for (int face = 0; face < 6; face++)
        count += (found[face] = find_sibling(s, p, p->words[face])) != NULL;
    if (count == 6 && s->found_count == 6 && found[0] != s->found[0])
        s->rival = found[0];
    if (count > s->found_count) {
        s->best = *p;
        s->found_count = count;
        memcpy(s->found, found, sizeof found);
    }
}

/* Tries each way to read `name` as a face, and says whether there is one. */
static bool try_name(search *s, const char *name)
{
    bool any = false;
    for (size_t start = (size_t)(ibl_path_extension(name) - name); start-- > 0;) {
        for (size_t i = 0; i < 6 * IBL_COUNT(namings); i++) {
            const char *word = namings[i / 6][i % 6];
            if (is_word_at(name, start, word)) {
                try_pattern(s,
                            &(pattern){name, start, name + start + strlen(word), namings[i / 6]});
                any = true;
            }
        }
    }
    return any;
}

bool ibl_is_face_name(const char *name)
{
    return try_name(&(search){0}, name);
}

static ibl_status add_name(void *data, const char *name)
{
    search *s = data;
    if (name[0] == '.')
        return IBL_OK;
    char **names = ibl_grow(s->context, s->names, &s->capacity, s->count + 1, sizeof *names);
    if (!names)
        return IBL_ERROR_MEMORY;
    s->names = names;
    names[s->count] = ibl_copy_string(s->context, name);
    return names[s->count++] ? IBL_OK : IBL_ERROR_MEMORY;
}

static ibl_status no_faces(ibl_context *context)
{
    return ibl_fail(context, IBL_ERROR_UNSUPPORTED,
                    "no six images are named as a cube's faces, such as _px, _posx or _right");
}

static ibl_status check_found(const search *s)
{
    const pattern *best = &s->best;
    if (s->found_count < 3)
        return no_faces(s->context);
    for (int face = 0; face < 6; face++)
        if (!s->found[face])
            return ibl_fail(s->context, IBL_ERROR_IO, "the cube's face %.*s%s%s is missing",
                            (int)best->start, best->name, best->words[face], best->rest);
    if (s->rival)
        return ibl_fail(s->context, IBL_ERROR_MALFORMED,
                        "there is more than one set of faces (%s and %s); name one face",
                        s->found[0], s->rival);
    return IBL_OK;
}

/* `name` is NULL to take any set in the folder. */
static ibl_status search_folder(search *s, const char *folder, const char *name,
                                ibl_face_paths *faces)
{
    IBL_TRY(ibl_list_folder(s->context, *folder ? folder : ".", add_name, s));
    if (name)
        (void)try_name(s, name);
    /* Engines keep a file of their own beside each image. */
    for (size_t i = 0; !name && !s->rival && i < s->count; i++)
        if (ibl_container_of_name(s->names[i]) || !*ibl_path_extension(s->names[i]))
            (void)try_name(s, s->names[i]);
    IBL_TRY(check_found(s));
    for (int face = 0; face < 6; face++) {
        faces->paths[face] =
            ibl_print_path(s->context, "%s%s%s", folder, ibl_path_joint(folder), s->found[face]);
        if (!faces->paths[face])
            return IBL_ERROR_MEMORY;
    }
    return IBL_OK;
}

ibl_status ibl_find_faces(ibl_context *context, const char *path, ibl_face_paths *faces)
{
    *faces = (ibl_face_paths){0};
    const char *name = ibl_path_status(path).kind == IBL_PATH_FOLDER ? NULL : ibl_path_name(path);
    if (name && !ibl_is_face_name(name))
        return no_faces(context);
    char *folder =
        ibl_print_path(context, "%.*s", (int)(name ? (size_t)(name - path) : strlen(path)), path);
    search s = {.context = context};
    const ibl_status status = folder ? search_folder(&s, folder, name, faces) : IBL_ERROR_MEMORY;
    for (size_t i = 0; i < s.count; i++)
        ibl_free(context, s.names[i]);
    ibl_free(context, s.names);
    ibl_free(context, folder);
    if (status != IBL_OK)
        ibl_face_paths_free(context, faces);
    return status;
}

void ibl_face_paths_free(ibl_context *context, ibl_face_paths *faces)
{
    for (int face = 0; face < 6; face++)
        ibl_free(context, faces->paths[face]);
    *faces = (ibl_face_paths){0};
}
