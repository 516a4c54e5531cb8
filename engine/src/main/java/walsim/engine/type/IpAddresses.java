package walsim.engine.type;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/**
 * The text of IPv4 and IPv6 addresses, as PostgreSQL's own inet_net_ntop and inet_net_pton have it.
 */
final class IpAddresses {
  static final int IPV4_SIZE = 4;
  static final int IPV6_SIZE = 16;

  private static final int GROUP_COUNT = 8;
  private static final int IPV4_GROUP = 6;

  private IpAddresses() {}

  static void appendAddress(Datum address, ByteTextBuilder out) {
    if (address.length() == IPV6_SIZE) {
      appendIpv6(address, out);
      return;
    }
    for (int index = 0; index < IPV4_SIZE; index++) {
      out.appendIf(index > 0, ".").appendLong(address.getUint8(index));
    }
  }

  /** Omits the first of the longest runs of two or more zero groups. */
  private static void appendIpv6(Datum address, ByteTextBuilder out) {
    int gapStart = 0;
    int gapEnd = 0;
    int runStart = 0;
    for (int group = 0; group < GROUP_COUNT; group++) {
      if (getGroup(address, group) != 0) {
        runStart = group + 1;
      } else if (group + 1 - runStart > Math.max(1, gapEnd - gapStart)) {
        gapStart = runStart;
        gapEnd = group + 1;
      }
    }
    boolean embedsIpv4 =
        gapStart == 0
            && (gapEnd == IPV4_GROUP
                || (gapEnd == IPV4_GROUP - 1 && getGroup(address, gapEnd) == 0xFFFF));
    for (int group = 0; group < GROUP_COUNT; group++) {
      if (group >= gapStart && group < gapEnd) {
        out.appendIf(group == gapStart, "::");
      } else if (embedsIpv4 && group == IPV4_GROUP) {
        appendAddress(address.sliceFrom(IPV6_SIZE - IPV4_SIZE), out.appendIf(group != gapEnd, ":"));
        return;
      } else {
        out.appendIf(group > 0 && group != gapEnd, ":")
            .append(Integer.toHexString(getGroup(address, group)));
      }
    }
  }

  private static int getGroup(Datum address, int group) {
    return address.getUint8(2 * group) << Byte.SIZE | address.getUint8(2 * group + 1);
  }

  /** Returns an IPv6 address, or the first one to four bytes of an IPv4 address, or null. */
  static byte @Nullable [] parseAddress(String text) {
    if (!text.contains(":")) {
      return parseIpv4(text);
    }
    int gap = text.indexOf("::");
    byte[] head = parseGroups(gap < 0 ? text : text.substring(0, gap), gap < 0);
    byte[] tail = parseGroups(gap < 0 ? "" : text.substring(gap + 2), true);
    if (head == null || tail == null) {
      return null;
    }
    int gapSize = IPV6_SIZE - head.length - tail.length;
    boolean fits = gap < 0 ? gapSize == 0 : gapSize > 0;
    return fits
        ? new ByteWriter().writeBytes(head).writeZeros(gapSize).writeBytes(tail).toArray()
        : null;
  }

  private static byte @Nullable [] parseIpv4(String text) {
    if (!text.matches("\\d{1,9}(?:\\.\\d{1,9}){0,3}")) {
      return null;
    }
    var out = new ByteWriter();
    for (String field : text.split("\\.", -1)) {
      if (Integer.parseInt(field) > 0xFF) {
        return null;
      }
      out.writeUint8(Integer.parseInt(field));
    }
    return out.toArray();
  }

  private static byte @Nullable [] parseGroups(String text, boolean endsAddress) {
    var out = new ByteWriter();
    String[] groups = text.isEmpty() ? new String[0] : text.split(":", -1);
    for (int index = 0; index < groups.length; index++) {
      byte[] ipv4 = parseIpv4(groups[index]);
      if (groups[index].matches("\\p{XDigit}{1,4}")) {
        out.writeUint16(Character.reverseBytes((char) HexFormat.fromHexDigits(groups[index])));
      } else if (endsAddress
          && index == groups.length - 1
          && !groups[index].matches("(?:.*\\.)?0\\d.*")
          && ipv4 != null) {
        out.writeBytes(Arrays.copyOf(ipv4, IPV4_SIZE));
      } else {
        return null;
      }
    }
    return out.toArray();
  }
}
