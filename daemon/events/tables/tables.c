/* SPDX-License-Identifier: MIT */
#include "events/tables/tables.h"

#include <malloc.h>

#include "events/tables/cpu-id.h"
#include "events/tables/file.h"
#include "events/tables/index.h"
#include "events/tables/mapfile.h"

struct model {
	char id[CPU_ID_SIZE];
	struct table *table;
};

struct tables {
	const char *directory, *sysfs;
	struct model *models; /* big.LITTLE has several */
	size_t count, capacity;
	char *index;
};

struct tables *tables_new(const char *directory, const char *sysfs)
{
	struct tables *tables = malloc(sizeof(*tables));

	if (tables)
		*tables = (struct tables){ .directory = directory, .sysfs = sysfs };
	return tables;
}

void tables_free(struct tables *tables)
{
	if (!tables)
		return;
	for (size_t i = 0; i < tables->count; i++)
		table_free(tables->models[i].table);
	free(tables->models);
	free(tables->index);
	/* They took megabytes, which the heap would keep. */
	if (tables->count > 0 || tables->index)
		malloc_trim(0);
	free(tables);
}

static int load(const char *directory, struct model *model, struct error *error)
{
	struct table_allowance allowance = { .files_max = 1, .mib_max = TABLE_FILE_MIB_MAX };
	char architecture[PATH_MAX], path[PATH_MAX + sizeof("/mapfile.csv")];
	auto_free char *text = NULL;
	const char *folder;
	int r;

	snprintf(architecture, sizeof(architecture), "%s/%s", directory,
		 cpu_id_is_arm(model->id) ? "arm64" : "x86");
	snprintf(path, sizeof(path), "%s/mapfile.csv", architecture);
	r = table_file_read(path, &allowance, &text, error);
	if (r < 0)
		return r == -ENOENT ? 0 : r;
	r = mapfile_find(text, model->id, &folder, error);
	if (r < 0)
		error_prepend(error, "%s:", path);
	return r < 0 || !folder ? r : table_load(architecture, folder, &model->table, error);
}

int tables_for_cpu(struct tables *tables, unsigned cpu, const struct table **table,
		   struct error *error)
{
	struct model model = { 0 };
	int r;

	*table = NULL;
	if (!tables->directory)
		return 0;
	cpu_id_read(tables->sysfs, cpu, model.id);
	for (size_t i = 0; i < tables->count; i++) {
		if (streq(tables->models[i].id, model.id)) {
			*table = tables->models[i].table;
			return 0;
		}
	}
	if (!GROW(tables->models, tables->capacity, tables->count + 1))
		return error_no_memory(error);
	r = load(tables->directory, &model, error);
	if (r < 0)
		return r == -ENOMEM ? r : -EBADMSG;
	tables->models[tables->count++] = model;
	*table = model.table;
	return 0;
}

int tables_each_name(struct tables *tables,
		     int (*visit)(void *userdata, const char *name, const char *model),
		     void *userdata, struct error *error)
{
	int r = 0;

	if (tables->directory && !tables->index)
		r = table_index_build(tables->directory, &tables->index, error);
	for (const char *name = tables->index; r >= 0 && name && *name;) {
		const char *model = strchr(name, '\0') + 1;

		r = visit(userdata, name, model);
		name = strchr(model, '\0') + 1;
	}
	return r;
}
