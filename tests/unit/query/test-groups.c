/* SPDX-License-Identifier: MIT */
/* label=, group_by= and ranks, in JSON. */
#include "../../fixtures/replies.h"

#define CGROUPS 60

static const char *label_of(const json_t *object, const char *name)
{
	return json_string_value(json_object_get(object, name)) ?: "";
}

/* Units, users and pods within each other, that run, go and come again. */
static void live_randomly(void)
{
	static const char *const names[] = { "user.slice", "user-7.slice", "user-8.slice",
					     "a.service",  "b.service",	   "x.slice",
					     "plain" };
	uint32_t parents[SLOT_ROOT + CGROUPS + 1] = { 0 }, children[ARRAY_SIZE(parents)] = { 0 };
	bool gone[ARRAY_SIZE(parents)] = { false };

	while (sample->slots < ARRAY_SIZE(parents) - 4) {
		for (int i = 0; i < 5; i++) {
			uint32_t parent =
				SLOT_ROOT +
				(uint32_t)random_below(1 + random_below(sample->slots - SLOT_ROOT));

			if (gone[parent])
				continue;
			parents[sample_add(sample, parent,
					   names[random_below(ARRAY_SIZE(names))])] = parent;
			children[parent]++;
		}
		for (uint32_t slot = SLOT_ROOT; slot < sample->slots; slot++) {
			if (!gone[slot] && random_below(2))
				sample_run(sample, slot, slot % 2, 1 + random_below(1000000),
					   random_below(1000));
			if (gone[slot] || slot == SLOT_ROOT || children[slot] || random_below(8))
				continue;
			sample_remove(sample, slot);
			gone[slot] = true;
			children[parents[slot]]--;
		}
		sample_tick(sample);
	}
}

static bool is_member(const json_t *row, json_t *labels)
{
	const char *name;
	json_t *value;

	json_object_foreach(labels, name, value)
		if (!streq(label_of(row, name), json_string_value(value) ?: ""))
			return false;
	return true;
}

static json_t *reply_to(const char *filter, const char *more)
{
	char target[256];

	snprintf(target, sizeof(target), "/v1/snapshot?%s&%s", filter, more);
	return load(encoded(target));
}

START_TEST(groups_add_up_to_the_selection)
{
	static const char *const filters[] = { "window=1h",
					       "",
					       "window=3s&depth=2",
					       "window=1h&cgroup=/**/x.slice&cgroup=/user.slice*",
					       "window=1h&label=unit=*.service",
					       "window=1h&label=uid=" };
	static const char *const groupings[] = { "group_by=unit", "group_by=uid,unit",
						 "group_by=cgroup", "group_by=pod" };

	for (int i = 0; i < _i; i++)
		random_u64();
	live_randomly();
	for (size_t n = 0; n < ARRAY_SIZE(filters) * ARRAY_SIZE(groupings); n++) {
		const char *filter = filters[n % ARRAY_SIZE(filters)];
		json_auto_t *plain = reply_to(filter, "");
		json_auto_t *grouped = reply_to(filter, groupings[n / ARRAY_SIZE(filters)]);
		json_t *rows = json_object_get(plain, "cgroups"), *row, *group;
		size_t members = 0, i, j;

		ck_assert_ptr_null(json_object_get(grouped, "cgroups"));
		json_array_foreach(json_object_get(grouped, "groups"), i, group) {
			uint64_t faults = 0, ns = 0;

			json_array_foreach(rows, j, row) {
				if (!is_member(row, json_object_get(group, "labels")))
					continue;
				faults += count_in(row, "self", "page_faults");
				ns += count_in(row, "self", "cpu_clock");
				members++;
			}
			ck_assert_uint_eq(count_in(group, "delta", "page_faults"), faults);
			ck_assert_uint_eq(count_in(group, "delta", "cpu_clock"), ns);
		}
		ck_assert_uint_eq(members, json_array_size(rows));
	}
}

/* Two pods, of which only the containers run, and two services. */
static void run_a_node(void)
{
	uint32_t pods = sample_add(sample, SLOT_ROOT, "kubepods.slice");
	uint32_t idle = sample_add(sample, pods, "kubepods-pod" UID("1") ".slice");
	uint32_t busy = sample_add(sample, pods, "kubepods-pod" UID("2") ".slice");
	uint32_t api = sample_add(sample, busy, "cri-containerd-" ID("b") ".scope");
	uint32_t services = sample_add(sample, SLOT_ROOT, "system.slice");

	name(UID("1"), "shop", "cart", NULL, NULL);
	name(UID("2"), "shop", "checkout", NULL, NULL);
	name(ID("b"), NULL, NULL, "api", "example.org/shop/api:1");
	sample_run(sample, sample_add(sample, idle, "crio-conmon-" ID("a") ".scope"), 0, 100, 1);
	sample_run(sample, api, 0, 600 * NS_PER_MS, 6);
	sample_run(sample, api, 1, 100 * NS_PER_MS, 1);
	sample_run(sample, sample_add(sample, services, "a.service"), 1, 200 * NS_PER_MS, 20);
	sample_run(sample, sample_add(sample, services, "b.service"), 1, 100 * NS_PER_MS, 15);
	sample_tick(sample);
}

/* That label of each row or group, with `-` for none, and a star if it is cut off. */
static const char *listed(const char *parameters, const char *label)
{
	static struct error list;
	json_auto_t *reply = reply_to(parameters, "");
	json_t *rows = json_object_get(reply, "groups") ?: json_object_get(reply, "cgroups");

	list.text[0] = '\0';
	for (size_t i = json_array_size(rows); i-- > 0;) {
		json_t *row = json_array_get(rows, i);
		const char *value = label_of(json_object_get(row, "labels") ?: row, label);

		error_prepend(&list, "%s%s ", *value ? value : "-",
			      json_object_get(row, "cut_off") ? "*" : "");
	}
	return list.text;
}

static const struct {
	const char *parameters, *label, *expected;
} lists[] = {
	{ "cgroup=/kubepods.slice/**/*-pod*.slice&depth=0&top=3", "pod", "checkout* cart* " },
	{ "depth=1&top=9", "cgroup", "/kubepods.slice* /system.slice* / " },
	{ "cgroup=/**&depth=0&top=1", "container_name", "api " },
	{ "depth=1&top=1&by=cpus", "cgroup", "/kubepods.slice* " },
	{ "depth=1&own=1", "cgroup", "/ /kubepods.slice* /system.slice* " },
	{ "top=1&by=cpus", "container_name", "api " },
	{ "top=4&by=faults_per_ms", "unit",
	  "crio-conmon-" ID("a") ".scope b.service a.service cri-containerd-" ID("b") ".scope " },
	{ "group_by=pod", "pod", "- cart checkout " },
	{ "group_by=pod&top=2", "pod", "checkout - " },
	{ "group_by=pod&top=1&by=page_faults", "pod", "- " },
	{ "group_by=pod&top=1&by=faults_per_ms", "pod", "cart " },
	{ "group_by=unit", "unit", "- a.service b.service " },
	{ "group_by=qos&cgroup=/kubepods.slice&active=1", "qos", "guaranteed " },
	{ "label=pod=checkout", "container_name", "- api " },
	{ "label=pod=c*&label=container_name=", "pod", "cart cart checkout " },
	{ "label=image=*api:?", "container_name", "api " },
	{ "label=image=api", "image", "" },
	{ "label=cgroup=*/[ab].service&top=1", "unit", "a.service " },
	{ "label=container_name=*", "container_name", "api " },
};

START_TEST(rows_and_groups_are_filtered_and_ranked)
{
	ck_assert_int_eq(metric_set_define(sample->metrics, "faults_per_ms",
					   "1000000 * page_faults / cpu_clock", "here", NULL),
			 0);
	run_a_node();
	ck_assert_str_eq(listed(lists[_i].parameters, lists[_i].label), lists[_i].expected);
}

START_TEST(a_group_has_counts_metrics_and_a_split_by_cpu)
{
	run_a_node();
	assert_member(
		"/v1/snapshot?group_by=pod,vm&top=1&per_cpu=1&events=page_faults,cycles,energy",
		"groups",
		"[{'labels': {'pod': 'checkout', 'vm': null}, 'metrics': {'cpus': 0.7},"
		"  'delta': {'page_faults': 7, 'cycles': null, 'energy': null},"
		"  'per_cpu': {'0': {'page_faults': 6, 'cycles': null, 'energy': null},"
		"              '1': {'page_faults': 1, 'cycles': null, 'energy': null}}}]");
	assert_has(encoded("/v1/snapshot?depth=0&per_cpu=1&events=page_faults"),
		   "\"per_cpu\":{\"0\":{\"page_faults\":7},\"1\":{\"page_faults\":36}},\"self_per_"
		   "cpu\":{}");
}

START_TEST(the_lives_of_one_path_are_joined)
{
	sample_run(sample, sample_add(sample, SLOT_ROOT, "steady"), 0, 1000, 20);
	for (int life = 0; life < 3; life++) {
		uint32_t slot = sample_add(sample, SLOT_ROOT, "restarts");

		sample_run(sample, slot, 0, 400, 10);
		sample_remove(sample, slot);
		sample_tick(sample);
	}
	ck_assert_str_eq(listed("window=1h&top=1", "cgroup"), "/steady ");
	ck_assert_str_eq(listed("window=1h&top=1&group_by=cgroup", "cgroup"), "/restarts ");
	ck_assert_str_eq(listed("window=1h&top=9&own=1", "cgroup"), "/restarts /steady / ");
}

START_TEST(own_counts_add_up_to_the_root)
{
	static const char *const filters[] = { "window=1h", "", "window=3s&depth=2", "depth=0" };

	for (int i = 0; i < _i; i++)
		random_u64();
	live_randomly();
	for (size_t n = 0; n < ARRAY_SIZE(filters); n++) {
		json_auto_t *plain = reply_to(filters[n], ""), *own = reply_to(filters[n], "own=1");
		json_t *root = json_array_get(json_object_get(plain, "cgroups"), 0), *row;
		uint64_t faults = 0;
		size_t i;

		json_array_foreach(json_object_get(own, "cgroups"), i, row) {
			ck_assert(json_equal(json_object_get(row, "delta"),
					     json_object_get(row, "self")));
			faults += count_in(row, "delta", "page_faults");
		}
		ck_assert_uint_eq(faults, count_in(root, "delta", "page_faults"));
	}
}

static const struct {
	const char *target, *words;
} mistakes[] = {
	{ "/v1/snapshot?group_by=pdo", "no label pdo; there are cgroup, namespace, pod" },
	{ "/v1/stream?label=pdo=x", "no label pdo" },
	{ "/v1/snapshot?label=pod", "expected NAME=VALUE" },
	{ "/v1/snapshot?group_by=pod,", "expected labels" },
	{ "/v1/snapshot?group_by=pod&group_by=pod", "pod is given twice" },
	{ "/v1/snapshot?group_by=a,b,c,d,e,f,g,h,i", "more than 8" },
	{ "/v1/snapshot?group_by=pod&format=keyed", "cannot go with group_by" },
	{ "/v1/snapshot?top=1&by=ipc", "energy, and the metrics cpus" },
	{ "/metrics?group_by=kind&waits=3", "a label named kind" },
};

START_TEST(a_mistake_is_named)
{
	run_a_node();
	assert_has(refusal(mistakes[_i].target, -EINVAL), mistakes[_i].words);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, groups_add_up_to_the_selection, 0, 20);
	tcase_add_loop_test(tests, rows_and_groups_are_filtered_and_ranked, 0, ARRAY_SIZE(lists));
	tcase_add_test(tests, a_group_has_counts_metrics_and_a_split_by_cpu);
	tcase_add_test(tests, the_lives_of_one_path_are_joined);
	tcase_add_loop_test(tests, own_counts_add_up_to_the_root, 0, 20);
	tcase_add_loop_test(tests, a_mistake_is_named, 0, ARRAY_SIZE(mistakes));
}
