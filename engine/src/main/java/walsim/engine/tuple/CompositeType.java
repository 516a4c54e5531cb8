package walsim.engine.tuple;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.page.HeapTuple;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.ElementQuoting;
import walsim.engine.type.LiteralScanner;
import walsim.engine.type.TextFormat;
import walsim.engine.type.TypeCategory;
import walsim.engine.type.TypeLayout;
import walsim.engine.type.Varlena;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/** A composite type, or the row type of a table. A value is a heap tuple with a varlena header. */
public final class CompositeType extends DataType {
  private static final int TYPE_MODIFIER = -1;

  private final TupleDescriptor descriptor;
  private final int[] liveColumns;
  private final boolean isKnown;
  private final boolean isComparable;
  private final boolean dependsOnCollation;

  private CompositeType(
      int oid, String name, TupleDescriptor descriptor, List<DataType> fieldTypes) {
    super(oid, name, new TypeLayout(TypeLayout.VARLENA, 8), TypeCategory.COMPOSITE, fieldTypes);
    this.descriptor = descriptor;
    liveColumns = descriptor.listLiveColumns();
    isKnown = fieldTypes.stream().allMatch(DataType::isKnown);
    isComparable = fieldTypes.stream().allMatch(DataType::isComparable);
    dependsOnCollation = fieldTypes.stream().anyMatch(DataType::dependsOnCollation);
  }

  public static DataType create(int oid, String name, TupleDescriptor descriptor) {
    var fieldTypes = new ArrayList<DataType>();
    for (int column : descriptor.listLiveColumns()) {
      fieldTypes.add(descriptor.getAttribute(column).type());
    }
    return new CompositeType(oid, name, descriptor, fieldTypes);
  }

  @Override
  public boolean isKnown() {
    return isKnown;
  }

  @Override
  public boolean isComparable() {
    return isComparable;
  }

  @Override
  public boolean dependsOnCollation() {
    return dependsOnCollation;
  }

  private TupleDecoder createDecoder(Datum value) {
    return new TupleDecoder(descriptor, ToastReader.NONE).setComposite(value);
  }

  private DataType getFieldType(int column) {
    return descriptor.getAttribute(column).type();
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    TupleDecoder fields = createDecoder(value);
    boolean isExact = true;
    out.append('(');
    for (int column : liveColumns) {
      out.appendIf(column != liveColumns[0], ",");
      Datum field = fields.getValue(column);
      if (field != null) {
        isExact &= ElementQuoting.FIELD.appendValue(getFieldType(column), field, format, out);
      }
    }
    out.append(')');
    return isExact;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    var scanner = new LiteralScanner(text, "record");
    scanner.skipSpaces().requireToken("(");
    byte[] bitmap = new byte[Math.ceilDiv(descriptor.getColumnCount(), Byte.SIZE)];
    var data = new ByteWriter();
    for (int column : liveColumns) {
      if (column != liveColumns[0]) {
        scanner.requireToken(",");
      }
      String field = scanner.readField(",)");
      if (field != null) {
        DataType type = getFieldType(column);
        type.layout().writeValue(type.parseText(field, format), 0, data);
        bitmap[column >> 3] |= (byte) (1 << (column & 7));
      }
    }
    scanner.requireToken(")");
    scanner.requireEnd();
    return encodeTuple(bitmap, data.toArray());
  }

  private Datum encodeTuple(byte[] nullBitmap, byte[] data) {
    var out = new ByteWriter().writeInt32(TYPE_MODIFIER).writeInt32(oid());
    out.writeZeros(HeapTuple.LOGGED_HEADER - Varlena.HEADER_SIZE - out.length());
    HeapTuple.writeLoggedHeader(descriptor.getColumnCount(), nullBitmap, false, out);
    return Datum.of(out.writeBytes(data).toArray());
  }

  @Override
  public int compare(Datum left, Datum right) {
    if (!isComparable) {
      return super.compare(left, right);
    }
    TupleDecoder leftFields = createDecoder(left);
    TupleDecoder rightFields = createDecoder(right);
    for (int column : liveColumns) {
      int order =
          getFieldType(column)
              .compareNullsLast(leftFields.getValue(column), rightFields.getValue(column));
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}
