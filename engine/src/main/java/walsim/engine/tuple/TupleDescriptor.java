package walsim.engine.tuple;

import java.util.Arrays;
import java.util.List;

/** The columns of a tuple, dropped ones included: the column at index i has attnum i + 1. */
public record TupleDescriptor(List<Attribute> attributes) {
  public TupleDescriptor {
    attributes = List.copyOf(attributes);
  }

  public static TupleDescriptor of(Attribute... attributes) {
    return new TupleDescriptor(List.of(attributes));
  }

  public int getColumnCount() {
    return attributes.size();
  }

  public Attribute getAttribute(int column) {
    return attributes.get(column);
  }

  /** Returns the index of the column with this name, or -1. */
  public int findColumn(String name) {
    for (int column : listLiveColumns()) {
      if (attributes.get(column).name().equals(name)) {
        return column;
      }
    }
    return -1;
  }

  /** Returns the indexes of the columns that are not dropped. */
  public int[] listLiveColumns() {
    int[] columns = new int[attributes.size()];
    int count = 0;
    for (int column = 0; column < columns.length; column++) {
      if (!attributes.get(column).isDropped()) {
        columns[count++] = column;
      }
    }
    return Arrays.copyOf(columns, count);
  }
}
