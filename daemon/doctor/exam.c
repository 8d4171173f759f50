/* SPDX-License-Identifier: MIT */
#include "doctor/exam.h"

#include <assert.h>
#include <stdarg.h>

void exam_report(struct exam *exam, enum severity severity, const char *cure, const char *format,
		 ...)
{
	struct finding *finding = &exam->diagnosis->findings[exam->diagnosis->count++];
	char text[sizeof(finding->message.text) + 1];
	va_list arguments;

	assert(exam->diagnosis->count <= FINDINGS_MAX);
	*finding = (struct finding){ .check = exam->check, .severity = severity, .cure = cure };
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	error_format(&finding->message, "%s", text);
}
