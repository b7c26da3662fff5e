/* make_glb MESHES TRIANGLES NODES CHILDREN writes a GLB file to standard output. Each mesh is a
 * wavy sheet of at least TRIANGLES, with normals and UVs. The nodes are turned, take the meshes in
 * turn, and form a tree in which each has CHILDREN. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { POSITIONS, NORMALS, UVS, INDICES, ARRAYS };

typedef struct plan {
    long meshes, nodes, children;
    uint32_t side; /* in squares */
} plan;

static long element_count(const plan *p, int array)
{
    return array == INDICES ? 6L * p->side * p->side : (p->side + 1L) * (p->side + 1);
}

static long array_size(const plan *p, int array)
{
    return element_count(p, array) * (long[]){12, 12, 8, 4}[array];
}

static void write_sheet(const plan *p)
{
    const uint32_t row = p->side + 1;
    for (int array = 0; array < INDICES; array++)
        for (uint32_t i = 0; i < row * row; i++) {
            const div_t place = div((int)i, (int)row);
            const float u = (float)place.rem / p->side, v = (float)place.quot / p->side;
            const float slope = atanf(cosf(20 * u));
            const float values[][3] = {
                {u, sinf(20 * u) / 20, v}, {-sinf(slope), cosf(slope), 0}, {u, v}};
            (void)fwrite(values[array], sizeof(float), array == UVS ? 2 : 3, stdout);
        }
    for (uint32_t square = 0; square < p->side * p->side; square++) {
        const uint32_t i = square + square / p->side;
        (void)fwrite((uint32_t[]){i, i + row, i + 1, i + 1, i + row, i + row + 1}, 4, 6, stdout);
    }
}

static void describe_nodes(FILE *json, const plan *p)
{
    (void)fputs("\"scenes\":[{\"nodes\":[0]}],\"nodes\":[", json);
    for (long i = 0; i < p->nodes; i++) {
        (void)fprintf(json,
                      "%s{\"name\":\"node %ld\",\"mesh\":%ld,\"translation\":[%.3f,0,%.3f],"
                      "\"rotation\":[0,0.6,0,0.8]",
                      i ? "," : "", i, i % p->meshes, sin((double)i), cos((double)i * 0.7));
        const long first = i * p->children + 1;
        for (long child = first; child < first + p->children && child < p->nodes; child++)
            (void)fprintf(json, child == first ? ",\"children\":[%ld" : ",%ld", child);
        (void)fputs(first < p->nodes ? "]}" : "}", json);
    }
}

/* Returns the size of the buffer. */
static long describe_meshes(FILE *json, const plan *p)
{
    (void)fputs("],\"meshes\":[", json);
    for (long i = 0; i < p->meshes * ARRAYS; i += ARRAYS)
        (void)fprintf(json,
                      "%s{\"primitives\":[{\"attributes\":{\"POSITION\":%ld,\"NORMAL\":%ld,"
                      "\"TEXCOORD_0\":%ld},\"indices\":%ld}]}",
                      i ? "," : "", i + POSITIONS, i + NORMALS, i + UVS, i + INDICES);
    (void)fputs("],\"accessors\":[", json);
    for (long i = 0; i < p->meshes * ARRAYS; i++)
        (void)fprintf(
            json, "%s{\"bufferView\":%ld,\"componentType\":%d,\"count\":%ld,\"type\":\"%s\"%s}",
            i ? "," : "", i, i % ARRAYS == INDICES ? 5125 : 5126, element_count(p, i % ARRAYS),
            (const char *[]){"VEC3", "VEC3", "VEC2", "SCALAR"}[i % ARRAYS],
            i % ARRAYS == POSITIONS ? ",\"min\":[0,-0.05,0],\"max\":[1,0.05,1]" : "");
    (void)fputs("],\"bufferViews\":[", json);
    long offset = 0;
    for (long i = 0; i < p->meshes * ARRAYS; offset += array_size(p, i++ % ARRAYS))
        (void)fprintf(json, "%s{\"buffer\":0,\"byteOffset\":%ld,\"byteLength\":%ld}", i ? "," : "",
                      offset, array_size(p, i % ARRAYS));
    (void)fprintf(json, "],\"buffers\":[{\"byteLength\":%ld}]", offset);
    return offset;
}

int main(int count, char **arguments)
{
    if (count != 5)
        return 2;
    const plan p = {.meshes = strtol(arguments[1], NULL, 10),
                    .side = (uint32_t)ceil(sqrt(strtod(arguments[2], NULL) / 2)),
                    .nodes = strtol(arguments[3], NULL, 10),
                    .children = strtol(arguments[4], NULL, 10)};
    char *text = NULL;
    size_t length = 0;
    FILE *json = open_memstream(&text, &length);
    (void)fputs("{\"asset\":{\"version\":\"2.0\"},\"scene\":0,", json);
    describe_nodes(json, &p);
    const uint32_t binary_size = (uint32_t)describe_meshes(json, &p);
    (void)fputs("}   ", json);
    (void)fclose(json);

    const uint32_t text_size = (uint32_t)length / 4 * 4;
    const uint32_t head[] = {0x46546C67, 2, 28 + text_size + binary_size, text_size, 0x4E4F534A};
    (void)fwrite(head, sizeof head, 1, stdout);
    (void)fwrite(text, text_size, 1, stdout);
    (void)fwrite((uint32_t[]){binary_size, 0x004E4942}, 8, 1, stdout);
    for (long i = 0; i < p.meshes; i++)
        write_sheet(&p);
    free(text);
    return fclose(stdout) != 0;
}
