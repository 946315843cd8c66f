/* The tables of extensions and built-ins are searched by halves, so a row out of order would hide others. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* the library has a function of this name */

#include "front/builtins/functions.h"

/* A failure names both rows. */
static void check_order(const char *earlier, const char *later) {
    assert_string_equal(strcmp(earlier, later) <= 0 ? earlier : later, earlier);
}

static void check_table(const Table *table) {
    for (unsigned row = 1; row < table->count; row++)
        check_order(row_name(table, row - 1), row_name(table, row));
    FOR_RANGE (row, table->count) {
        bool starts_family = !row || !same_string(row_name(table, row - 1), row_name(table, row));
        assert_int_equal(table_find(table, row_name(table, row)) == row, starts_family);
    }
    assert_int_equal(table_find(table, ""), table->count);
    assert_int_equal(table_find(table, "zzz"), table->count);
}

static void tables_are_sorted(void **state) {
    (void)state;
    check_table(&function_table);
    check_table(&texture_table);
    check_table(&variable_table);
}

static void extensions_are_sorted(void **state) {
    (void)state;
    for (Extension extension = 2; extension < EXTENSION_COUNT; extension++)
        check_order(extension_name(extension - 1), extension_name(extension));
}

static void no_name_is_in_two_tables(void **state) {
    (void)state;
    FOR_RANGE (row, texture_table.count)
        assert_int_equal(table_find(&function_table, row_name(&texture_table, row)), function_table.count);
}

static void intrinsics_are_named_as_their_functions(void **state) {
    (void)state;
    FOR_RANGE (row, function_table.count)
        if (function_rows[row].method == METHOD_INTRINSIC)
            assert_string_equal(intrinsic_name(function_rows[row].code), row_name(&function_table, row));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_are_sorted),
        cmocka_unit_test(extensions_are_sorted),
        cmocka_unit_test(no_name_is_in_two_tables),
        cmocka_unit_test(intrinsics_are_named_as_their_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
