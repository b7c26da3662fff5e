#include "scene/json_parser.h"

#include <cfloat>
#include <cmath>
#include <cstring>
#include <memory>
#include <new>
#include <simdjson.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace dom = simdjson::dom;

struct ibl_json_parser {
    dom::document document;
    std::string text;
};

namespace
{

// simdjson's elements and iterators are each a pointer and an index.
template <typename To, typename From> To same_bits(const From &from)
{
    static_assert(sizeof(To) == sizeof(From) && std::is_trivially_copyable<To>::value &&
                      std::is_trivially_copyable<From>::value,
                  "a handle must hold it whole");
    To to;
    std::memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <typename Type> Type as(ibl_json_handle handle)
{
    return same_bits<dom::element>(handle).get<Type>().value_unsafe();
}

template <typename Container> ibl_json_cursor cursor_over(ibl_json_handle handle)
{
    const auto container = as<Container>(handle);
    return {same_bits<ibl_json_handle>(container.begin()),
            same_bits<ibl_json_handle>(container.end())};
}

template <typename Number, typename Test>
size_t convert(ibl_json_handle array, Number *numbers, Test fits)
{
    size_t count = 0;
    for (const dom::element item : as<dom::array>(array)) {
        double number = 0;
        if (item.get(number) || !fits(number))
            break;
        numbers[count++] = static_cast<Number>(number);
    }
    return count;
}

// Faulting in small pages one by one takes twice as long as the parsing.
void prefer_huge_pages([[maybe_unused]] void *block, [[maybe_unused]] size_t size)
{
#ifdef MADV_HUGEPAGE
    const size_t huge_page = size_t{2} << 20;
    if (std::align(huge_page, huge_page, block, size))
        (void)madvise(block, size / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

simdjson::simdjson_result<dom::element> parse(const void *text, size_t size,
                                              dom::document &document)
{
    static_assert(IBL_JSON_PADDING >= simdjson::SIMDJSON_PADDING, "it reads past the text");
    dom::parser parser;
    SIMDJSON_TRY(parser.allocate(size, IBL_JSON_MAX_DEPTH));
    SIMDJSON_TRY(document.allocate(size));
    prefer_huge_pages(parser.implementation->structural_indexes.get(), size * sizeof(uint32_t));
    prefer_huge_pages(document.tape.get(), size * sizeof(uint64_t));
    prefer_huge_pages(document.string_buf.get(), size);
    return parser.parse_into_document(document, static_cast<const char *>(text), size, false);
}

} // namespace

ibl_status ibl_json_parser_run(const void *text, size_t size, ibl_json_parser **parser,
                               ibl_json_handle *root, const char **cause)
{
    std::unique_ptr<ibl_json_parser> made(new (std::nothrow) ibl_json_parser);
    dom::element element;
    const simdjson::error_code error =
        made ? parse(text, size, made->document).get(element) : simdjson::MEMALLOC;
    *cause = simdjson::error_message(error);
    if (error == simdjson::MEMALLOC)
        return IBL_ERROR_MEMORY;
    if (error == simdjson::DEPTH_ERROR)
        return IBL_ERROR_LIMIT;
    if (error)
        return IBL_ERROR_MALFORMED;
    *root = same_bits<ibl_json_handle>(element);
    *parser = made.release();
    return IBL_OK;
}

void ibl_json_parser_destroy(ibl_json_parser *parser)
{
    delete parser;
}

const char *ibl_json_parser_text(ibl_json_parser *parser, ibl_json_handle value)
{
    try {
        parser->text = simdjson::minify(same_bits<dom::element>(value));
        return parser->text.c_str();
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
}

ibl_json_type ibl_json_handle_type(ibl_json_handle value)
{
    switch (same_bits<dom::element>(value).type()) {
    case dom::element_type::NULL_VALUE:
        return IBL_JSON_ABSENT;
    case dom::element_type::BOOL:
        return IBL_JSON_BOOL;
    case dom::element_type::STRING:
        return IBL_JSON_STRING;
    case dom::element_type::ARRAY:
        return IBL_JSON_ARRAY;
    case dom::element_type::OBJECT:
        return IBL_JSON_OBJECT;
    default:
        return IBL_JSON_NUMBER;
    }
}

bool ibl_json_handle_bool(ibl_json_handle boolean)
{
    return as<bool>(boolean);
}

double ibl_json_handle_number(ibl_json_handle number)
{
    return as<double>(number);
}

const char *ibl_json_handle_string(ibl_json_handle string)
{
    return as<const char *>(string);
}

bool ibl_json_handle_member(ibl_json_handle object, const char *key, ibl_json_handle *member)
{
    const std::string_view wanted(key);
    bool found = false;
    for (const dom::key_value_pair field : as<dom::object>(object))
        if (field.key == wanted) {
            *member = same_bits<ibl_json_handle>(field.value);
            found = true;
        }
    return found;
}

size_t ibl_json_handle_member_count(ibl_json_handle object)
{
    return as<dom::object>(object).size();
}

size_t ibl_json_handle_count(ibl_json_handle array)
{
    const size_t largest_stored_count = 0xFFFFFF;
    const auto items = as<dom::array>(array);
    if (items.size() < largest_stored_count)
        return items.size();
    size_t count = 0;
    for (auto item = items.begin(); item != items.end(); ++item)
        count++;
    return count;
}

size_t ibl_json_handle_floats(ibl_json_handle array, float *numbers)
{
    return convert(array, numbers,
                   [](double number) { return std::fabs(static_cast<float>(number)) <= FLT_MAX; });
}

size_t ibl_json_handle_uint32s(ibl_json_handle array, uint32_t *numbers)
{
    return convert(array, numbers, [](double number) {
        return number >= 0 && number <= UINT32_MAX && number == static_cast<uint32_t>(number);
    });
}

ibl_json_cursor ibl_json_handle_items(ibl_json_handle array)
{
    return cursor_over<dom::array>(array);
}

ibl_json_cursor ibl_json_handle_members(ibl_json_handle object)
{
    return cursor_over<dom::object>(object);
}

bool ibl_json_cursor_item(ibl_json_cursor *cursor, ibl_json_handle *item)
{
    auto next = same_bits<dom::array::iterator>(cursor->next);
    if (next == same_bits<dom::array::iterator>(cursor->end))
        return false;
    *item = same_bits<ibl_json_handle>(*next);
    cursor->next = same_bits<ibl_json_handle>(++next);
    return true;
}

bool ibl_json_cursor_member(ibl_json_cursor *cursor, const char **key, ibl_json_handle *member)
{
    auto next = same_bits<dom::object::iterator>(cursor->next);
    if (next == same_bits<dom::object::iterator>(cursor->end))
        return false;
    *key = next.key_c_str();
    *member = same_bits<ibl_json_handle>(next.value());
    cursor->next = same_bits<ibl_json_handle>(++next);
    return true;
}
