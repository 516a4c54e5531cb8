package walsim.sql;

import java.util.Set;

/** Formats names as PostgreSQL prints them (quote_identifier). */
public final class QuotedNames {
  /** The keywords of PostgreSQL 19 that are not unreserved. */
  private static final Set<String> KEYWORDS =
      Set.of(
          """
          all analyse analyze and any array as asc asymmetric authorization between bigint
          binary bit boolean both case cast char character check coalesce collate collation
          column concurrently constraint create cross current_catalog current_date
          current_role current_schema current_time current_timestamp current_user dec decimal
          default deferrable desc distinct do else end except exists extract false fetch
          float for foreign freeze from full grant greatest group grouping having ilike in
          initially inner inout int integer intersect interval into is isnull join json
          json_array json_arrayagg json_exists json_object json_objectagg json_query
          json_scalar json_serialize json_table json_value lateral leading least left like
          limit localtime localtimestamp merge_action national natural nchar none normalize
          not notnull null nullif numeric offset on only or order out outer overlaps overlay
          placing position precision primary real references returning right row select
          session_user setof similar smallint some substring symmetric system_user table
          tablesample then time timestamp to trailing treat trim true union unique user using
          values varchar variadic verbose when where window with xmlattributes xmlconcat
          xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize
          xmltable
          """
              .replace('\n', ' ')
              .strip()
              .split(" ", -1));

  private QuotedNames() {}

  /** Such as {@code public."Orders"}. */
  public static String formatQualifiedName(String schema, String name) {
    return formatName(schema) + "." + formatName(name);
  }

  /** Quotes {@code name} unless it is a lower-case identifier and no keyword. */
  public static String formatName(String name) {
    boolean isPlain = !name.isEmpty() && !KEYWORDS.contains(name);
    for (int i = 0; isPlain && i < name.length(); i++) {
      char character = name.charAt(i);
      isPlain =
          (character >= 'a' && character <= 'z')
              || character == '_'
              || (i > 0 && character >= '0' && character <= '9');
    }
    return isPlain ? name : Quoting.quoteIdentifier(name);
  }
}
