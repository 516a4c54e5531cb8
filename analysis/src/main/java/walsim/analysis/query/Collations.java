package walsim.analysis.query;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.engine.type.DatabaseEncoding;
import walsim.sql.SqlErrors;
import walsim.sql.expression.CaseMapping;
import walsim.sql.expression.Collation;

/** Describes the collations of a database to the executor. */
final class Collations {
  /** The languages that have their own case rules in glibc or in ICU. */
  private static final Set<String> SPECIAL_CASE_LANGUAGES =
      Set.of("az", "crh", "el", "hy", "ku", "lt", "tr", "tt", "turkish");

  private final DatabaseCatalog catalog;
  private final Map<Integer, Collation> collationsByOid = new HashMap<>();

  Collations(DatabaseCatalog catalog) {
    this.catalog = catalog;
  }

  Collation getByOid(int oid) {
    return collationsByOid.computeIfAbsent(oid, this::readCollation);
  }

  @Nullable Collation findByName(String name) {
    if (name.equals(Collation.C.name())) {
      return Collation.C;
    }
    List<Integer> oids = catalog.findCollations(name).stream().map(found -> found.oid()).toList();
    if (oids.size() > 1) {
      throw SqlErrors.createUnsupportedError("choosing among the collations named " + name);
    }
    return oids.isEmpty() ? null : getByOid(oids.getFirst());
  }

  private Collation readCollation(int oid) {
    var stored = catalog.getCollation(oid);
    boolean isLibc = stored.provider() == 'c';
    boolean isCodePointOrder = isLibc && stored.locale().matches("(?i)C\\.utf-?8");
    String characterLocale =
        isLibc && oid == Collation.DEFAULT_OID
            ? Objects.requireNonNullElse(
                catalog.readText(catalog.readDatabaseRow(), "datctype"), "")
            : stored.locale();
    return new Collation(
        oid,
        stored.name(),
        stored.isByteOrder() || isCodePointOrder,
        stored.isDeterministic(),
        selectCaseMapping(characterLocale, stored.provider() == 'i'),
        false);
  }

  private CaseMapping selectCaseMapping(String locale, boolean isIcu) {
    if (!isIcu && (locale.equals("C") || locale.equals("POSIX"))) {
      return CaseMapping.ASCII;
    }
    String language = locale.toLowerCase(Locale.ROOT).replaceFirst("(?s)[^a-z].*", "");
    return SPECIAL_CASE_LANGUAGES.contains(language)
            || catalog.getEncoding() == DatabaseEncoding.SQL_ASCII
        ? CaseMapping.UNKNOWN
        : CaseMapping.UNICODE;
  }
}
