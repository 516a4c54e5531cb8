package walsim.engine.type;

/** A type that walsim prints, but does not parse or compare. */
abstract class OutputOnlyType extends DataType {
  OutputOnlyType(int oid, String name, TypeLayout layout) {
    super(oid, name, layout, TypeCategory.OTHER);
  }

  @Override
  public final boolean isComparable() {
    return false;
  }
}
