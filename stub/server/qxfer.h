// qXfer reads a document in chunks. The whole document is generated for each request,
// and only the requested chunk is stored.
#pragma once

#include "rsp/request.h"

// Reads OFFSET,LENGTH and writes the reply. `write_document` calls the functions below.
void qxfer_reply(struct request *request, void (*write_document)(void));
void qxfer_put_char(char character);
void qxfer_printf(const char *format, ...); // as format_text
