/* SPDX-License-Identifier: MIT */
/* The names that cgperfctl prints for cgroups, and takes back. */
#include "../../fixtures/unit.h"
#include "names/name-index.h"

/* Apostrophes stand for quotes. */
#define ROW(path, labels) "{'cgroup': '" path "'" labels "}"
#define LABEL(name, value) ", '" name "': '" value "'"
#define UNIT(name) LABEL("unit", name)
#define ID(digits) digits "456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define BOX(runtime, digits) LABEL("runtime", runtime) LABEL("container_id", ID(digits))
#define NAME(name) LABEL("container_name", name)
#define POD_PATH "/k/k-pod11111111_2222_3333_4444_555555555555.slice"
#define POD                                                      \
	LABEL("pod_uid", "11111111-2222-3333-4444-555555555555") \
	LABEL("namespace", "shop") LABEL("pod", "checkout")
#define IN_POD(digits) POD_PATH "/cri-" ID(digits) ".scope"
#define DOCKER(digits) "/docker/" ID(digits)

/* clang-format off */
static const struct {
	const char *row, *printed;
} cgroups[] = {
	{ ROW("/", ""), "/" },
	{ ROW("/s/web.service", UNIT("web.service")), "web.service" },
	{ ROW("/s/web.service", UNIT("web.service")), "web.service" },
	{ ROW("/s/web.service/cgi", UNIT("web.service")), "web.service/cgi" },
	{ ROW("/s/db.service", UNIT("db.service")), "/s/db.service" },
	{ ROW("/box", BOX("docker", "0000")), "docker:0000456789ab" },
	{ ROW("/box/db.service", BOX("docker", "0000")), "docker:0000456789ab/db.service" },
	{ ROW(POD_PATH, POD), "shop/checkout" },
	{ ROW(POD_PATH "/conmon", POD), "shop/checkout/conmon" },
	{ ROW(IN_POD("aaaa"), POD BOX("cri-o", "aaaa") NAME("api")), "shop/checkout/api" },
	{ ROW(IN_POD("bbbb"), POD BOX("cri-o", "bbbb") NAME("POD")), "shop/checkout/POD" },
	{ ROW(IN_POD("cccc"), POD BOX("cri-o", "cccc")), "shop/checkout/cri-o:cccc456789ab" },
	{ ROW(DOCKER("1111"), BOX("docker", "1111") NAME("twin")), "twin:1111456789ab" },
	{ ROW(DOCKER("2222"), BOX("docker", "2222") NAME("twin")), "twin:2222456789ab" },
	{ ROW(DOCKER("3333"), BOX("docker", "3333") NAME("idle")), "idle:3333456789ab" },
	{ ROW(DOCKER("4444"), BOX("docker", "4444") NAME("/s")), "docker:4444456789ab" },
	{ ROW(DOCKER("5555"), BOX("docker", "5555") NAME("api")), "api" },
	/* Its ancestors are not here, as in a list of the busiest. */
	{ ROW(DOCKER("6666") "/init", BOX("podman", "6666") NAME("lone")), "lone/init" },
	{ ROW("/m/qemu\\\\x2d7\\\\x2da\\\\x2db.scope/vcpu0", LABEL("vm", "a-b")), "vm:a-b/vcpu0" },
};

static const struct {
	const char *typed, *said;
	int r;
} lookups[] = {
	{ "cgi", "/s/web.service/cgi", 0 },
	{ "checkout", POD_PATH, 0 },
	{ "checkout/api", IN_POD("aaaa"), 0 },
	{ "pod:11111111", POD_PATH, 0 },
	{ "cri-o:aaaa456789ab", IN_POD("aaaa"), 0 },
	{ "web", "/s/web.service", 0 },
	{ "wbe", "no cgroup is called \"wbe\"; the nearest is web", -ENOENT },
	{ "redis", "no cgroup is called \"redis\"", -ENOENT },
	{ "shop/*", "no cgroup is called \"shop/*\"; a name is not a glob, "
		    "but a path or the value of --label may be", -ENOENT },
	{ "idle", DOCKER("3333"), 0 },
	{ "twin", "2 cgroups are called \"twin\": twin:1111456789ab, twin:2222456789ab", -ENOTUNIQ },
	{ "db.service",
	  "2 cgroups are called \"db.service\": docker:0000456789ab/db.service, /s/db.service",
	  -ENOTUNIQ },
	{ "shop/chekout", "no cgroup is called \"shop/chekout\"; the nearest is shop/checkout",
	  -ENOENT },
};
/* clang-format on */

static struct cgperf_snapshot *snapshot_of(const char *row)
{
	struct cgperf_snapshot *snapshot = NULL;
	auto_free char *json = NULL;

	ck_assert_int_ge(
		asprintf(&json, "{'schema': 1, 'seq': 1, 'events': {}, 'cgroups': [%s]}", row), 0);
	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	ck_assert_int_eq(cgperf_snapshot_parse(json, strlen(json), &snapshot, NULL), 0);
	return snapshot;
}

static struct name_index index_of_all(void)
{
	struct name_index names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cgroups); i++) {
		CLEANUP(cgperf_snapshot_free)
		struct cgperf_snapshot *one = snapshot_of(cgroups[i].row);

		name_index_add_all(&names, one);
	}
	ck_assert_int_eq(name_index_finish(&names), 0);
	return names;
}

START_TEST(a_printed_name_finds_its_cgroup)
{
	CLEANUP(cgperf_snapshot_free) struct cgperf_snapshot *one = snapshot_of(cgroups[_i].row);
	const char *path = cgperf_row_cgroup(cgperf_snapshot_row(one, 0));
	auto_name_index struct name_index names = index_of_all();
	const char *printed = name_index_shorten(&names, path), *found = printed;

	ck_assert_str_eq(printed, cgroups[_i].printed);
	if (printed[0] != '/')
		ck_assert_int_eq(name_index_find(&names, printed, &found, NULL), 0);
	ck_assert_str_eq(found, path);
	ck_assert_str_eq(name_index_shorten(&names, "/gone"), "/gone");
}
END_TEST

START_TEST(another_name_finds_one_cgroup_or_says_why_not)
{
	auto_name_index struct name_index names = index_of_all();
	struct error error;
	const char *said = error.text;

	ck_assert_int_eq(name_index_find(&names, lookups[_i].typed, &said, &error), lookups[_i].r);
	ck_assert_str_eq(said, lookups[_i].said);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_printed_name_finds_its_cgroup, 0, ARRAY_SIZE(cgroups));
	tcase_add_loop_test(tests, another_name_finds_one_cgroup_or_says_why_not, 0,
			    ARRAY_SIZE(lookups));
}
