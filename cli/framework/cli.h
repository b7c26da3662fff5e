/* What the `iblkit` and `iblkit-scene` programs share. A command is one file that defines a
 * cli_command; its parsing, help, manual page and completions all come from that table. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "iblkit/iblkit.h"

#include <jansson.h>
#include <stddef.h>

#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef enum cli_exit { CLI_OK = 0, CLI_FAILED = 1, CLI_USAGE = 2 } cli_exit;

/* Options */

/* A list of choices ends with a NULL name. */
typedef struct cli_choice {
    const char *name;
    int value;
} cli_choice;

/* clang-format off */
#define CLI_LAYOUT_CHOICES \
    {"panorama", IBL_LAYOUT_PANORAMA}, \
    {"cube", IBL_LAYOUT_CUBE}, \
    {"octahedral", IBL_LAYOUT_OCTAHEDRAL}, \
    {"horizontal-cross", IBL_LAYOUT_HORIZONTAL_CROSS}, \
    {"vertical-cross", IBL_LAYOUT_VERTICAL_CROSS}, \
    {"horizontal-strip", IBL_LAYOUT_HORIZONTAL_STRIP}, \
    {"vertical-strip", IBL_LAYOUT_VERTICAL_STRIP}
/* clang-format on */

extern const cli_choice cli_layouts[], cli_encodings[];
extern const cli_choice cli_targets[]; /* "all" is first */
extern const cli_choice cli_windows[]; /* true where the window is off */

/* NULL if no choice has the value. */
const char *cli_choice_name(const cli_choice *choices, int value);

typedef struct cli_option cli_option;

/* Stores `text` in `field`, or prints a usage error and returns false. */
typedef bool cli_parser(const cli_option *option, const char *text, void *field);

/* A list of options ends with a NULL name. */
struct cli_option {
    const char *name;       /* without its dashes */
    const char *value_name; /* NULL for a switch */
    const char *help;
    cli_parser *parse;
    size_t offset; /* of the field in the command's settings */
    char letter;
    bool required;
    double min, max; /* of numbers; both 0: any finite value */
    const cli_choice *choices;
};

/* Beside each parser is the type of its field. */
cli_parser cli_parse_switch;  /* bool */
cli_parser cli_parse_text;    /* const char *, not empty */
cli_parser cli_parse_count;   /* uint32_t */
cli_parser cli_parse_number;  /* float */
cli_parser cli_parse_vector;  /* float[3], from X,Y,Z */
cli_parser cli_parse_choice;  /* int or an enum */
cli_parser cli_parse_toggle;  /* bool, from one of two choices */
cli_parser cli_parse_choices; /* uint32_t, to which the bits of each of A,B,... are added */

/* For parsers of a command's own: from `least` to `most` numbers within the option's range, with
 * `separator` between them. Returns how many, or 0 after printing a usage error. */
size_t cli_parse_numbers(const cli_option *option, const char *text, char separator, size_t least,
                         size_t most, float *values);

/* Prints "--NAME TEXT: expected ..." and returns false. */
bool cli_reject(const cli_option *option, const char *text, const char *expected, ...)
    __attribute__((format(printf, 3, 4)));

/* The row of a required -o, for a `const char *output` in the settings. */
#define CLI_OUTPUT_OPTION(settings, value_name, help)                                              \
    {                                                                                              \
        "output", value_name, help, cli_parse_text, offsetof(settings, output), .letter = 'o',     \
                                                                                .required = true   \
    }

/* Commands */

/* Groups of options whose values arrive in the cli_call. All commands have --help and --quiet. */
enum {
    CLI_ENVIRONMENT_OPTIONS = 1 << 0, /* --layout --rotate --exposure --clamp */
    CLI_THREAD_OPTIONS = 1 << 1,      /* --threads --simd */
    CLI_DEVICE_OPTION = 1 << 2,       /* --device */
    CLI_BAKE_OPTIONS = 1 << 3,        /* --for --size --format --webp --dds --window */
    CLI_SKY_OPTIONS = 1 << 4          /* --sun --turbidity and the rest */
};

/* What the input `sky` stands for. */
typedef struct cli_sky {
    ibl_sky model;
    uint32_t size;
    float sun[3], elevation, azimuth; /* as given, or NAN; already applied to the model */
} cli_sky;

typedef struct cli_call {
    ibl_context *context; /* shows progress, and is cancelled by Ctrl-C */
    ibl_context_options context_options;
    ibl_environment_options environment;
    ibl_bake_options bake; /* already checked */
    cli_sky sky;
    bool quiet;
    const char *const *operands;
    size_t operand_count;
    char **argv; /* the whole command line, in its first order */
} cli_call;

#define CLI_MAX_EXAMPLES 4

typedef struct cli_command {
    const char *name;
    const char *summary;     /* one short line, with no full stop */
    const char *usage;       /* what follows the name, such as "INPUT -o FILE" */
    const char *description; /* sentences, wrapped when printed; a newline starts a paragraph */
    const char *examples[CLI_MAX_EXAMPLES]; /* what follows "iblkit NAME " */
    size_t min_operands, max_operands;
    unsigned shared_options;
    const cli_option *options; /* may be NULL */
    /* The options are parsed into a copy of `defaults`, or into zeros if that is NULL. */
    size_t settings_size;
    const void *defaults;
    /* NULL for a command that iblkit-scene carries out; it needs only a name and a summary. */
    cli_exit (*run)(const cli_call *call, void *settings);
    void (*release)(void *settings); /* frees what parsing or running allocated; may be NULL */
} cli_command;

typedef struct cli_program {
    const cli_command *const *commands; /* ends with NULL */
    bool is_scene_program;              /* which adds its commands to the other's manual */
} cli_program;

int cli_main(const cli_program *program, int argc, char **argv);

/* Replaces this process with iblkit-scene. Returns only if that cannot be started. */
void cli_start_scene_program(char **argv);

/* Messages: each is one line on stderr */

/* Prints, and returns `code`. */
cli_exit cli_error(cli_exit code, const char *format, ...) __attribute__((format(printf, 2, 3)));

cli_exit cli_out_of_memory(void);

/* Left out with --quiet. */
void cli_note(const cli_call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints the context's message unless `status` is IBL_OK. IBL_ERROR_ARGUMENT is a usage error. */
cli_exit cli_report(const cli_call *call, ibl_status status);

/* Says how many negative, NaN and infinite values of the input were replaced, if any were. */
void cli_report_replaced(const cli_call *call, const char *input, const ibl_summary *summary);

/* Inputs */

/* Whether an INPUT argument means the procedural sky, and no file. */
bool cli_is_sky(const char *input);

/* Opens an INPUT argument with the call's environment options. */
ibl_status cli_open_environment(const cli_call *call, const char *input,
                                ibl_environment **environment);

/* Opens it, and makes one pass over it. */
ibl_status cli_summarize(const cli_call *call, const char *input, ibl_summary *summary);

/* The operands, as the files that no output may replace. */
ibl_inputs cli_inputs(const cli_call *call);

/* Text */

/* Release with free(). NULL after a lack of memory. */
char *cli_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

json_t *cli_json_floats(const float *values, size_t count);

/* Prints on stdout, and takes the reference. NULL is reported as a lack of memory. */
cli_exit cli_print_json(json_t *value);

#endif
