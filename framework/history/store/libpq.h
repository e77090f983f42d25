// PostgreSQL's client library. It is loaded on first use, because it brings in TLS, Kerberos and LDAP, which every
// other command and every user's test program would otherwise have to install and load.
#pragma once

#include <libpq-fe.h>

namespace tilecheck::history {

void* libpq_symbol(const char* name);  // Throws InputError if the library is not installed.

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument names the member that is declared.
#define TILECHECK_LIBPQ_FUNCTION(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(libpq_symbol(#name))

struct Libpq {
  TILECHECK_LIBPQ_FUNCTION(PQconninfoParse);
  TILECHECK_LIBPQ_FUNCTION(PQconninfoFree);
  TILECHECK_LIBPQ_FUNCTION(PQconnectdbParams);
  TILECHECK_LIBPQ_FUNCTION(PQfinish);
  TILECHECK_LIBPQ_FUNCTION(PQstatus);
  TILECHECK_LIBPQ_FUNCTION(PQerrorMessage);
  TILECHECK_LIBPQ_FUNCTION(PQsetNoticeProcessor);
  TILECHECK_LIBPQ_FUNCTION(PQsendQueryParams);
  TILECHECK_LIBPQ_FUNCTION(PQsetSingleRowMode);
  TILECHECK_LIBPQ_FUNCTION(PQgetResult);
  TILECHECK_LIBPQ_FUNCTION(PQclear);
  TILECHECK_LIBPQ_FUNCTION(PQresultStatus);
  TILECHECK_LIBPQ_FUNCTION(PQresultErrorField);
  TILECHECK_LIBPQ_FUNCTION(PQresultErrorMessage);
  TILECHECK_LIBPQ_FUNCTION(PQgetisnull);
  TILECHECK_LIBPQ_FUNCTION(PQgetvalue);
  TILECHECK_LIBPQ_FUNCTION(PQgetlength);
};

#undef TILECHECK_LIBPQ_FUNCTION

const Libpq& libpq();

}  // namespace tilecheck::history
