/* SPDX-License-Identifier: MIT */
#include "doctor/doctor.h"

#include <jansson.h>

#include "base/log.h"
#include "common/escape.h"
#include "doctor/findings.h"

#define MESSAGE_SIZE ESCAPED_SIZE(sizeof(struct error))

static const char *const severities[] = {
	[FINDING_OK] = "ok",
	[FINDING_WARN] = "warn",
	[FINDING_FAIL] = "fail",
};

static int print_text(const struct diagnosis *diagnosis)
{
	char message[MESSAGE_SIZE];

	for (size_t i = 0; i < diagnosis->count; i++) {
		const struct finding *finding = &diagnosis->findings[i];

		escape_text(finding->message.text, message);
		printf("%-4s  %-19s  %s\n", severities[finding->severity], finding->check, message);
		if (finding->cure)
			printf("%-4s  %-19s  cure: %s\n", "", "", finding->cure);
	}
	if (diagnosis->engine)
		return printf("\ncgperfd can run, with the %s engine.\n", diagnosis->engine);
	return printf("\ncgperfd cannot run with these settings and this user's privileges.\n");
}

static json_t *describe(const struct finding *finding)
{
	char message[MESSAGE_SIZE];

	escape_text(finding->message.text, message);
	return json_pack("{ss ss ss ss*}", "check", finding->check, "status",
			 severities[finding->severity], "message", message, "cure", finding->cure);
}

static int print_json(const struct diagnosis *diagnosis)
{
	json_auto_t *document = json_pack("{sb ss? s[]}", "can_run", diagnosis->engine != NULL,
					  "engine", diagnosis->engine, "findings");
	json_t *findings = json_object_get(document, "findings");

	for (size_t i = 0; i < diagnosis->count; i++)
		if (json_array_append_new(findings, describe(&diagnosis->findings[i])) < 0)
			return -1;
	return json_dumpf(document, stdout, JSON_COMPACT) < 0 ? -1 : putchar('\n');
}

int doctor_run(const struct config *config)
{
	struct doctor_facts facts;
	struct diagnosis diagnosis;
	int r;

	doctor_examine(config, &facts);
	doctor_diagnose(&facts, config, &diagnosis);
	r = config->json ? print_json(&diagnosis) : print_text(&diagnosis);
	if (r < 0 || fflush(stdout) != 0) {
		log_error("cannot write the findings: %m");
		return EXIT_FAILURE;
	}
	return diagnosis.engine ? EXIT_SUCCESS : EXIT_FAILURE;
}
