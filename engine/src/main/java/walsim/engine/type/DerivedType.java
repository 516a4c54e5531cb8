package walsim.engine.type;

import java.util.List;

/** A type over one other type, whose capabilities it inherits. */
abstract class DerivedType extends DataType {
  final DataType component;

  DerivedType(int oid, String name, TypeLayout layout, TypeCategory category, DataType component) {
    super(oid, name, layout, category, List.of(component));
    this.component = component;
  }

  @Override
  public final boolean isKnown() {
    return component.isKnown();
  }

  @Override
  public final boolean isComparable() {
    return component.isComparable();
  }

  @Override
  public final boolean dependsOnCollation() {
    return component.dependsOnCollation();
  }
}
