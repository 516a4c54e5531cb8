package walsim.engine.type;

import java.util.ArrayList;
import java.util.List;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;

/**
 * A multirange type. A value has the type's OID, the range count, an offset item for each range but
 * the first, a byte of flags for each range, and then the bounds.
 */
final class MultirangeType extends DerivedType {
  private static final int COUNT = 4;
  private static final int ITEMS = 8;

  /** Every fourth item is an offset with this flag; the others are lengths. */
  private static final int OFFSET_FLAG = 0x80000000;

  private static final int OFFSET_STRIDE = 4;

  private final RangeType rangeType;
  private final TypeLayout boundLayout;

  MultirangeType(int oid, String name, RangeType rangeType) {
    super(oid, name, rangeType.layout(), TypeCategory.OTHER, rangeType);
    this.rangeType = rangeType;
    boundLayout = rangeType.component.layout();
  }

  private static int getFlagsStart(int count) {
    return ITEMS + Integer.BYTES * Math.max(0, count - 1);
  }

  private List<RangeValue> readRanges(Datum value) {
    int count = value.getInt32(COUNT);
    value.requireRange(COUNT, (Integer.BYTES + 1L) * count);
    var reader = new RangeValue.Reader(value, getFlagsStart(count) + count, boundLayout);
    var ranges = new ArrayList<RangeValue>();
    for (int index = 0; index < count; index++) {
      ranges.add(reader.readRange(value.getUint8(getFlagsStart(count) + index)));
    }
    return ranges;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    boolean isExact = true;
    int start = out.append('{').length();
    for (RangeValue range : readRanges(value)) {
      isExact &= rangeType.appendRange(range, format, out.appendIf(out.length() > start, ","));
    }
    out.append('}');
    return isExact;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    var scanner = new LiteralScanner(text, "multirange");
    var ranges = new ArrayList<RangeValue>();
    scanner.skipSpaces().requireToken("{");
    while (!scanner.skipSpaces().acceptToken("}")) {
      if (!ranges.isEmpty()) {
        scanner.requireToken(",");
      }
      ranges.add(rangeType.parseRange(scanner, format));
    }
    scanner.requireEnd();
    ranges.removeIf(RangeValue::isEmpty);
    ranges.sort(rangeType::compareRanges);
    var merged = new ArrayList<RangeValue>();
    for (RangeValue range : ranges) {
      RangeValue union = merged.isEmpty() ? null : rangeType.mergeRanges(merged.getLast(), range);
      if (union != null) {
        merged.set(merged.size() - 1, union);
      } else {
        merged.add(range);
      }
    }
    return encodeRanges(merged);
  }

  private Datum encodeRanges(List<RangeValue> ranges) {
    var out = new ByteWriter().writeInt32(oid()).writeInt32(ranges.size());
    out.writeZeros(getFlagsStart(ranges.size()) - ITEMS);
    ranges.forEach(range -> out.writeUint8(range.flags()));
    boundLayout.writePadding(Varlena.HEADER_SIZE, out);
    int boundsStart = out.length();
    for (int index = 0; index < ranges.size(); index++) {
      int start = out.length();
      ranges.get(index).writeBounds(boundLayout, out);
      boundLayout.writePadding(Varlena.HEADER_SIZE, out);
      if (index + 1 < ranges.size()) {
        int item =
            (index + 1) % OFFSET_STRIDE == 0
                ? (out.length() - boundsStart) | OFFSET_FLAG
                : out.length() - start;
        Bytes.putInt32(out.array(), ITEMS + Integer.BYTES * index, item);
      }
    }
    return Datum.of(out.toArray());
  }

  @Override
  public int compare(Datum left, Datum right) {
    List<RangeValue> leftRanges = readRanges(left);
    List<RangeValue> rightRanges = readRanges(right);
    for (int index = 0; index < Math.min(leftRanges.size(), rightRanges.size()); index++) {
      int order = rangeType.compareRanges(leftRanges.get(index), rightRanges.get(index));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(leftRanges.size(), rightRanges.size());
  }
}
