package walsim.sql.query;

import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;

/** The steps of a plan that need no memory. Closing a step closes its input. */
public final class RowSources {
  private RowSources() {}

  public static RowSource ofRows(Iterable<Datum[]> rows) {
    return ofIterator(rows.iterator());
  }

  static RowSource ofIterator(Iterator<Datum[]> iterator) {
    return () -> iterator.hasNext() ? iterator.next() : null;
  }

  /** Opens each input when the previous one has ended. */
  static RowSource concatenate(List<Supplier<RowSource>> inputs) {
    Iterator<Supplier<RowSource>> remaining = inputs.iterator();
    return new RowSource() {
      private RowSource current = () -> null;

      @Override
      public @Nullable Datum @Nullable [] nextRow() {
        Datum[] row = current.nextRow();
        while (row == null && remaining.hasNext()) {
          close();
          current = remaining.next().get();
          row = current.nextRow();
        }
        return row;
      }

      @Override
      public void close() {
        current.close();
        current = () -> null;
      }
    };
  }

  /** Returns the rows of each input in turn. Closing it closes all inputs. */
  static RowSource append(List<RowSource> inputs) {
    if (inputs.size() == 1) {
      return inputs.getFirst();
    }
    RowSource rows =
        concatenate(inputs.stream().<Supplier<RowSource>>map(input -> () -> input).toList());
    return closeWith(rows, inputs);
  }

  /** Returns {@code rows}, whose closing also closes {@code inputs}, perhaps again. */
  static RowSource closeWith(RowSource rows, List<RowSource> inputs) {
    return new RowSource() {
      @Override
      public @Nullable Datum @Nullable [] nextRow() {
        return rows.nextRow();
      }

      @Override
      public void close() {
        rows.close();
        inputs.forEach(RowSource::close);
      }
    };
  }

  /** Replaces each row with the result of {@code mapper}, and omits it if that is null. */
  static RowSource mapRows(RowSource input, Function<Datum[], Datum @Nullable []> mapper) {
    return new RowSource() {
      @Override
      public @Nullable Datum @Nullable [] nextRow() {
        for (Datum[] row = input.nextRow(); row != null; row = input.nextRow()) {
          Datum[] mapped = mapper.apply(row);
          if (mapped != null) {
            return mapped;
          }
        }
        return null;
      }

      @Override
      public void close() {
        input.close();
      }
    };
  }

  /** Omits the first {@code offset} rows, and reads no more than it returns after them. */
  static RowSource limitRows(RowSource input, long offset, long limit) {
    return new RowSource() {
      private long returnedCount = -offset;

      @Override
      public @Nullable Datum @Nullable [] nextRow() {
        while (returnedCount < limit && limit > 0) {
          Datum[] row = input.nextRow();
          if (row == null || ++returnedCount > 0) {
            return row;
          }
        }
        return null;
      }

      @Override
      public void close() {
        input.close();
      }
    };
  }
}
