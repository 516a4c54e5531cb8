package walsim.analysis.dump;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;
import walsim.analysis.names.NameHistory;
import walsim.analysis.names.RelationName;
import walsim.server.output.TerminalEscaper;
import walsim.sql.QuotedNames;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ForkNumber;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;
import walsim.wal.time.TimeValue;

/**
 * Appends the times, files, relations and databases of a record. One without a known name has
 * pg_waldump's numbers. Each method returns {@code out}.
 */
public final class ValueFormatter {
  private final NameHistory names;
  private final ZoneId zone;
  private final boolean isUtc;
  private final IdentityHashMap<RelationName, byte[]> escapedNames = new IdentityHashMap<>();
  private long lsn;

  public ValueFormatter(NameHistory names, ZoneId zone) {
    this.names = names;
    this.zone = zone;
    this.isUtc = zone.equals(ZoneOffset.UTC);
  }

  /** Sets the LSN at which names are looked up. */
  void setLsn(long lsn) {
    this.lsn = lsn;
  }

  ByteTextBuilder appendTime(ByteTextBuilder out, long timestamp) {
    return isUtc
        ? out.appendTimestamp(timestamp)
        : out.append(new TimeValue(timestamp, zone).toString());
  }

  @Nullable RelationName findFileName(RelFileLocator locator) {
    return names.findFileName(locator, lsn);
  }

  /** The numbers are of the form {@code 1663/5/16384}. */
  ByteTextBuilder appendFile(ByteTextBuilder out, String label, RelFileLocator locator) {
    RelationName name = findFileName(locator);
    return name == null ? out.appendRelation(label, locator) : appendName(out.append(label), name);
  }

  /** The numbers are of the form {@code base/5/16384_vm}. */
  ByteTextBuilder appendPath(
      ByteTextBuilder out, RelFileLocator locator, ForkNumber fork, PostgresVersion version) {
    RelationName name = findFileName(locator);
    if (name == null) {
      return out.append(locator.getPath(fork, version));
    }
    return appendName(out, name).appendIf(fork != ForkNumber.MAIN, " fork " + fork.label());
  }

  ByteTextBuilder appendRelation(ByteTextBuilder out, String label, int databaseOid, int oid) {
    RelationName name = names.findRelationName(databaseOid, oid, lsn);
    return name == null ? out.appendField(label, oid) : appendName(out.append(label), name);
  }

  ByteTextBuilder appendDatabase(ByteTextBuilder out, String label, int oid) {
    String name = names.findDatabaseName(oid, lsn);
    return name == null
        ? out.appendField(label, oid)
        : out.append(label).appendUtf8(TerminalEscaper.escapeText(QuotedNames.formatName(name)));
  }

  private ByteTextBuilder appendName(ByteTextBuilder out, RelationName name) {
    byte[] bytes =
        escapedNames.computeIfAbsent(
            name, key -> TerminalEscaper.escapeText(key.toString()).getBytes(UTF_8));
    return out.appendBytes(bytes, 0, bytes.length);
  }
}
