#include "base/memory.h"
#include "import/open.h"
#include "plot/chart/chart.h"
#include "plot/plot.h"
#include "plot/render/render.h"
#include "record/record_io.h"
#include "tests/support/support.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A placed record under roofs of 1000 GB/s and 20 TFLOP/s. */
static Record *new_profile(void) {
    Error error;
    Record *record = record_open("dram=1000GB/s,l2=3000GB/s,fp32=20TFLOP/s,fp64=10TFLOP/s", &error);
    ck_assert_ptr_nonnull(record);
    record->source = allocate(1, sizeof *record->source);
    return record;
}

static Point *add_point(Record *record, const char *name, double intensity, double share) {
    Point *point = record_add_point(record, name);
    point->seconds = 1;
    point->bytes[LEVEL_DRAM] = share * (intensity > 20 ? 20e12 / intensity : 1e12);
    point->flops = point->bytes[LEVEL_DRAM] * intensity;
    point->precision = string_copy("fp32");
    return point;
}

static Figure *draw(const Record *record, Page page) {
    return chart_draw(&(Plot){.records = &record, .record_count = 1, .points = "all"}, page);
}

/* The last item of that kind that shows the point within a panel, or NULL. */
static const Item *item_of(const Figure *figure, ItemKind kind, const Point *point) {
    for (size_t i = figure->item_count; i-- > 0;)
        if (figure->items[i].kind == kind && figure->items[i].panel &&
            figure->items[i].subject.point == point)
            return &figure->items[i];
    return NULL;
}

static void assert_texts_are_clear(const Figure *figure) {
    for (const Item *text = figure->items; text < figure->items + figure->item_count; text++) {
        ck_assert(isfinite(text->positions[0].x) && isfinite(text->positions[0].y));
        if (text->kind != ITEM_TEXT || !text->panel)
            continue;
        Rectangle rectangle = item_bounds(text, &figure->page);
        ck_assert_msg(rectangle_within(&rectangle, text->panel->frame), "%s leaves the frame", text->text);
        for (const Item *other = figure->items; other < text; other++) {
            if (other->kind != ITEM_TEXT)
                continue;
            Rectangle others = item_bounds(other, &figure->page);
            ck_assert_msg(!rectangles_overlap(&rectangle, &others), "%s overlaps %s", text->text,
                          other->text);
        }
    }
}

/* Whether a label such as "2–5, 9" in a panel holds the number. */
static bool shows_number(const Figure *figure, unsigned long number) {
    for (const Item *item = figure->items; item < figure->items + figure->item_count; item++) {
        if (item->kind != ITEM_TEXT || !item->panel || !item->subject.point)
            continue;
        for (char *at = (char *)item->text; isdigit((unsigned char)*at); at += strspn(at, ", ")) {
            unsigned long low = strtoul(at, &at, 10);
            bool is_range = strncmp(at, "–", strlen("–")) == 0;
            unsigned long high = is_range ? strtoul(at + strlen("–"), &at, 10) : low;
            if (number >= low && number <= high)
                return true;
        }
    }
    return false;
}

START_TEST(marks_that_hide_one_another_share_a_label) {
    Record *record = new_profile();
    for (size_t i = 0; i < 32; i++) {
        SCOPED char *name = string_format("kernel%zu", i);
        add_point(record, name, i < 4 || i == 6 || i == 7 ? 100 : 1, 0.5);
    }
    Figure *figure = draw(record, page_wide());
    ck_assert_str_eq(item_of(figure, ITEM_TEXT, &record->points[0])->text, "1–4, 7, 8");
    ck_assert_str_eq(item_of(figure, ITEM_TEXT, &record->points[4])->text, "5, 6, 9–32");
    figure_free(figure);
    record_free(record);
}
END_TEST

static size_t marks_of(const Figure *figure, const Point *point, double radii[LEVEL_COUNT]) {
    size_t count = 0;
    for (const Item *item = figure->items; item < figure->items + figure->item_count; item++)
        if (item->kind == ITEM_MARK && item->subject.point == point)
            radii[count++] = item->size;
    return count;
}

START_TEST(levels_stay_visible_and_a_bypassed_l1_is_left_out) {
    Record *record = new_profile();
    for (size_t i = 0; i < 2; i++) {
        Point *point = add_point(record, i ? "bulk" : "stream", i ? 100 : 1, 0.5);
        point->bytes[LEVEL_L2] = point->bytes[LEVEL_DRAM] * 2;
        point->bytes[LEVEL_L1] = point->bytes[LEVEL_DRAM] * (i ? 1e-5 : 1);
    }
    const Record *records[] = {record};
    Figure *figure =
        chart_draw(&(Plot){.records = records, .record_count = 1, .all_levels = true}, page_wide());
    double radii[LEVEL_COUNT];
    ck_assert_uint_eq(marks_of(figure, &record->points[0], radii), 3);
    ck_assert_double_gt(radii[0], 1.5 * radii[2]); /* L1's, under DRAM's */
    ck_assert_uint_eq(marks_of(figure, &record->points[1], radii), 2);
    ck_assert_double_lt(figure->panels[0].x.high, 1e4);
    figure_free(figure);
    record_free(record);
}
END_TEST

START_TEST(forty_points_all_get_labels_however_they_cluster) {
    static const double decades[] = {0, 0.05, 0.3, 1, 3};
    Random random = {7};
    for (size_t round = 0; round < 2 * COUNT_OF(decades); round++) {
        Record *record = new_profile();
        double spread = decades[round / 2];
        for (size_t i = 0, count = round % 2 ? 40 : 5 + random_below(&random, 25); i < count; i++) {
            char *name =
                string_format("%.*s%zu", (int)random_below(&random, 24), "a_kernel_with_a_long_name", i);
            add_point(record, name, 2 * pow(10, spread * random_normal(&random)),
                      0.9 / pow(10, spread * random_uniform(&random)));
            free(name);
        }
        Figure *figure = draw(record, page_wide());
        assert_texts_are_clear(figure);
        for (size_t i = 0; i < record->point_count; i++)
            ck_assert(item_of(figure, ITEM_TEXT, &record->points[i]) || shows_number(figure, i + 1));
        figure_free(figure);
        record_free(record);
    }
}
END_TEST

START_TEST(points_stand_at_their_values_and_those_without_flops_in_the_strip) {
    Record *record = new_profile();
    add_point(record, "stencil", 4, 0.5);
    add_point(record, "copy", 0, 0.8);
    Figure *figure = draw(record, page_wide());
    const Item *stencil = item_of(figure, ITEM_MARK, &record->points[0]);
    const Item *copy = item_of(figure, ITEM_MARK, &record->points[1]);
    ck_assert_double_lt(position_distance(stencil->positions[0], panel_position(&figure->panels[0], 4, 2e12)),
                        1e-6);
    ck_assert_ptr_eq(copy->panel, &figure->panels[1]);
    ck_assert_double_eq_tol(copy->positions[0].x, panel_position(copy->panel, 0.8e12, 0).x, 1e-6);
    figure_free(figure);
    record_free(record);
}
END_TEST

static void assert_arrow(const Figure *figure, const Point *from, const Point *to) {
    const Item *arrow = item_of(figure, ITEM_ARROW, to);
    ck_assert_ptr_nonnull(arrow);
    ck_assert_double_lt(
        position_distance(arrow->positions[0], item_of(figure, ITEM_MARK, from)->positions[0]), 8);
    ck_assert_double_lt(position_distance(arrow->positions[1], item_of(figure, ITEM_MARK, to)->positions[0]),
                        8);
}

START_TEST(arrows_follow_ladders_and_profiles) {
    Record *before = new_profile();
    Record *after = new_profile();
    add_point(before, "naive", 1, 0.1)->series = string_copy("filter");
    add_point(before, "tuned", 2, 0.5)->series = string_copy("filter");
    add_point(before, "solver", 50, 0.1);
    add_point(after, "solver", 50, 0.3);
    const Record *records[] = {before, after};
    Figure *figure = chart_draw(&(Plot){.records = records, .record_count = 2}, page_wide());
    assert_arrow(figure, &before->points[0], &before->points[1]);
    assert_arrow(figure, &before->points[2], &after->points[0]);
    ck_assert_ptr_null(item_of(figure, ITEM_ARROW, &before->points[2]));
    figure_free(figure);
    record_free(before);
    record_free(after);
}
END_TEST

START_TEST(a_first_step_is_never_a_ladder_s_best) {
    Record *record = new_profile();
    free(record->source);
    record->source = NULL;
    add_point(record, "decode.naive", 16, 0.1)->series = string_copy("decode");
    add_point(record, "decode.tuned", 16, 0.9)->series = string_copy("decode");
    field_set(&record->points[1].precision, "tensor.bf16");
    Figure *figure = draw(record, page_column());
    ck_assert(item_of(figure, ITEM_MARK, &record->points[0])->style.hollow);
    ck_assert_str_eq(item_of(figure, ITEM_TEXT, &record->points[1])->text, "decode");
    figure_free(figure);
    const Record *records[] = {record, record};
    figure = chart_draw(&(Plot){.records = records, .record_count = 2}, page_wide());
    ck_assert_ptr_null(item_of(figure, ITEM_MARK, &record->points[0]));
    ck_assert_ptr_nonnull(item_of(figure, ITEM_MARK, &record->points[1]));
    figure_free(figure);
    record_free(record);
}
END_TEST

START_TEST(absurd_numbers_give_a_sound_figure) {
    static const double values[] = {0, NAN, 1e-300, 1e-11, 1, 1e9, 1e23, 1e300};
    Random random = {11};
    for (int round = 0; round < 30; round++) {
        Record *record = new_profile();
        record->measurements[random_below(&random, 4)].value = values[2 + random_below(&random, 6)];
        for (int i = 0; i < 6; i++) {
            Point *point = add_point(record, "kernel", 1, 1);
            point->flops = values[random_below(&random, COUNT_OF(values))];
            point->bytes[LEVEL_DRAM] = values[random_below(&random, COUNT_OF(values))];
        }
        Figure *figure = draw(record, round % 2 ? page_column() : page_wide());
        assert_texts_are_clear(figure);
        Text script = {0};
        render_script(figure, THEME_LIGHT, "svg", NULL, &script);
        ck_assert(!strstr(script.data, "nan") && !strstr(script.data, "inf"));
        text_free(&script);
        figure_free(figure);
        record_free(record);
    }
}
END_TEST

START_TEST(the_terminal_figure_fits_its_columns) {
    Record *record = new_profile();
    add_point(record, "矩阵乘法", 300, 0.5);
    const Record *records[] = {record};
    for (size_t columns = 50; columns <= 130; columns += 20) {
        Text text = {0};
        Error error;
        ck_assert(
            plot_as_text(&(Plot){.records = records, .record_count = 1}, columns, false, &text, &error));
        ck_assert_contains(text.data, "矩阵乘法");
        ck_assert_contains(text.data, "DRAM: 1000 GB/s");
        for (char *line = strtok(text.data, "\n"); line; line = strtok(NULL, "\n"))
            ck_assert_uint_le(utf8_width(line), columns);
        text_free(&text);
    }
    record_free(record);
}
END_TEST

START_TEST(signatures_lose_their_noise) {
    ScopedArena arena = {0};
    ck_assert_str_eq(
        name_of_kernel(&arena, "void at::native::reduce<512, at::native::Op<float>>(int, float*)"),
        "reduce<512, Op<float>>");
    ck_assert_str_eq(name_of_kernel(&arena, "void (anonymous namespace)::softmax<(int)3>(float*)"),
                     "softmax<(int)3>");
    ck_assert_str_eq(name_of_kernel(&arena, "saxpy(float const*, float*)"), "saxpy");
    ck_assert_str_eq(name_of_kernel(&arena, "solver (tuned)"), "solver (tuned)");
    ck_assert_str_eq(name_of_kernel(&arena, "::"), "::");
}
END_TEST

START_TEST(long_names_keep_what_sets_them_apart) {
    ScopedArena arena = {0};
    const char *names[] = {"sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x64_split",
                           "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize256x64_split", "sm90_copy"};
    names_set_apart(&arena, names, COUNT_OF(names));
    ck_assert_str_eq(names[0], "sm90_xmma_gemm_…tilesize128x64_split");
    ck_assert_str_eq(names[1], "sm90_xmma_gemm_…tilesize256x64_split");
    ck_assert_str_eq(names[2], "sm90_copy");
}
END_TEST

START_TEST(records_are_named_by_what_tells_them_apart) {
    ScopedArena arena = {0};
    Record *owned[] = {record_new("A"), record_new("A"), record_new("pthread-haswell-B")};
    field_set(&owned[2]->host.cpu, "B");
    field_set(&owned[0]->device.driver, "1");
    field_set(&owned[1]->device.driver, "2");
    const Record *records[] = {owned[0], owned[1], owned[2], owned[2]};
    ck_assert_str_eq(name_of_record(&arena, &(Plot){.records = records, .record_count = 2}, 1), "driver 2");
    ck_assert_str_eq(name_of_record(&arena, &(Plot){.records = records, .record_count = 3}, 0),
                     "A · driver 1");
    ck_assert_str_eq(name_of_record(&arena, &(Plot){.records = records, .record_count = 3}, 2), "B");
    ck_assert_str_eq(name_of_record(&arena, &(Plot){.records = records, .record_count = 4}, 3),
                     "B · record 4");
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        record_free(owned[i]);
}
END_TEST

static const char *heavy_compute_roof(const Record *record) {
    Figure *figure = draw(record, page_wide());
    const char *roof = NULL;
    for (const Item *item = figure->items; item < figure->items + figure->item_count; item++)
        if (item->kind == ITEM_LINE && item->size > 2 &&
            roof_type_find(item->subject.roof)->kind == ROOF_COMPUTE)
            roof = item->subject.roof;
    figure_free(figure);
    return roof;
}

START_TEST(the_heavy_roof_is_that_of_most_of_the_time) {
    Record *record = new_profile();
    add_point(record, "single", 100, 0.1)->seconds = 1.5;
    field_set(&add_point(record, "double", 100, 0.1)->precision, "fp64");
    ck_assert_pstr_eq(heavy_compute_roof(record), "fp32");
    field_set(&add_point(record, "double again", 50, 0.1)->precision, "fp64");
    ck_assert_pstr_eq(heavy_compute_roof(record), "fp64");
    record_free(record);
}

Suite *test_suite(void) {
    return SUITE_OF("chart", forty_points_all_get_labels_however_they_cluster,
                    marks_that_hide_one_another_share_a_label,
                    levels_stay_visible_and_a_bypassed_l1_is_left_out,
                    points_stand_at_their_values_and_those_without_flops_in_the_strip,
                    arrows_follow_ladders_and_profiles, a_first_step_is_never_a_ladder_s_best,
                    absurd_numbers_give_a_sound_figure, the_heavy_roof_is_that_of_most_of_the_time,
                    the_terminal_figure_fits_its_columns, signatures_lose_their_noise,
                    long_names_keep_what_sets_them_apart, records_are_named_by_what_tells_them_apart);
}
