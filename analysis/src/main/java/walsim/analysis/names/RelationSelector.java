package walsim.analysis.names;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import walsim.cluster.catalog.RelationKind;
import walsim.wal.InputException;
import walsim.wal.RelFileLocator;

/** Selects the files of the relation that a user names, across its renames and rewrites. */
public final class RelationSelector {
  private static final int MAX_LISTED_CANDIDATES = 5;
  private static final Pattern PART =
      Pattern.compile("\\G\\s*+(?:\"((?:[^\"]++|\"\")++)\"\\s*+|([^\".]++))(?:\\.(?!\\z)|\\z)");

  private final NameHistory history;
  private final Set<NameHistory.RelationId> selected = new HashSet<>();

  /**
   * Resolves {@code text}, of the form {@code [[database.]schema.]name} with SQL's quoting.
   *
   * @param finalCatalog the catalog at the end of {@code history}, for a relation without records
   * @throws InputException unless exactly one qualified name matches
   */
  public RelationSelector(String text, NameHistory history, CatalogNameLookup finalCatalog) {
    this.history = history;
    List<String> parts = parseName(text);
    var qualifiedNames = new TreeSet<String>();
    for (RelationName name : listCandidates(parts.getLast(), finalCatalog)) {
      List<String> all = name.listParts();
      if (all.subList(Math.max(0, all.size() - parts.size()), all.size()).equals(parts)) {
        if (name.kind() == RelationKind.PARTITIONED_TABLE) {
          throw new InputException(name + " is partitioned and has no file: name a partition");
        }
        qualifiedNames.add(name.toString());
        selected.add(new NameHistory.RelationId(name.databaseOid(), name.oid()));
      }
    }
    if (qualifiedNames.isEmpty()) {
      throw new InputException(
          "there is no relation " + text + "; a name with upper-case letters needs double quotes");
    }
    if (qualifiedNames.size() > 1) {
      throw new InputException(
          text
              + " names "
              + qualifiedNames.size()
              + " relations: qualify it, as in "
              + String.join(" or ", qualifiedNames.stream().limit(MAX_LISTED_CANDIDATES).toList()));
    }
  }

  private List<RelationName> listCandidates(String name, CatalogNameLookup finalCatalog) {
    return Stream.concat(
            finalCatalog.listRelationsNamed(name).stream(),
            Stream.concat(history.files.values().stream(), history.relations.values().stream())
                .flatMap(versions -> versions.getNamesByLsn().values().stream()))
        .toList();
  }

  private static List<String> parseName(String text) {
    var parts = new ArrayList<String>();
    int end = 0;
    for (Matcher part = PART.matcher(text); part.find(); end = part.end()) {
      parts.add(
          part.group(1) != null
              ? part.group(1).replace("\"\"", "\"")
              : foldCase(part.group(2).strip()));
    }
    if (end < text.length() || parts.isEmpty() || parts.size() > 3) {
      throw new InputException(text + " is not a name of the form [[database.]schema.]relation");
    }
    return parts;
  }

  /** Folds only ASCII letters (downcase_identifier). */
  private static String foldCase(String identifier) {
    var folded = new StringBuilder();
    identifier.chars().forEach(c -> folded.append((char) (c >= 'A' && c <= 'Z' ? c + 32 : c)));
    return folded.toString();
  }

  /** Whether the file belongs to the selected relation at {@code lsn}. */
  public boolean isSelected(RelFileLocator locator, long lsn) {
    RelationName name = history.findFileName(locator, lsn);
    return name != null
        && selected.contains(new NameHistory.RelationId(name.databaseOid(), name.oid()));
  }
}
