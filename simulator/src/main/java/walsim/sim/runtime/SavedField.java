package walsim.sim.runtime;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * The value of one non-final field of one object, which can be written back.
 *
 * <p>A search restores thousands of fields before each schedule. A VarHandle that is not a constant
 * takes about ten times as long as a write at the field's offset, so this uses the JDK's internal
 * Unsafe. Create instances only if {@link #isSupported}.
 *
 * @param size the bytes of a primitive field, or 0 for a reference
 * @param bits the value of a primitive field
 * @param reference the value of a reference field
 */
record SavedField(Object owner, long offset, int size, long bits, @Nullable Object reference) {
  private static final String UNSAFE_PACKAGE = "jdk.internal.misc";

  /** Initialized at the first use, since the lookups fail unless the package is exported. */
  private static final class Memory {
    static final MethodHandle GET_OFFSET = findMethod("objectFieldOffset", long.class, Field.class);
    static final MethodHandle PUT_REFERENCE = findWriter("putReference", Object.class);
    static final MethodHandle PUT_BYTE = findWriter("putByte", byte.class);
    static final MethodHandle PUT_SHORT = findWriter("putShort", short.class);
    static final MethodHandle PUT_INT = findWriter("putInt", int.class);
    static final MethodHandle PUT_LONG = findWriter("putLong", long.class);

    private static MethodHandle findWriter(String name, Class<?> valueType) {
      return findMethod(name, void.class, Object.class, long.class, valueType);
    }

    private static MethodHandle findMethod(String name, Class<?> result, Class<?>... parameters) {
      try {
        Class<?> unsafe = Class.forName(UNSAFE_PACKAGE + ".Unsafe");
        return MethodHandles.lookup()
            .findVirtual(unsafe, name, methodType(result, parameters))
            .bindTo(unsafe.getMethod("getUnsafe").invoke(null));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  static boolean isSupported() {
    return Object.class.getModule().isExported(UNSAFE_PACKAGE, SavedField.class.getModule());
  }

  /** {@code value} is the current value of {@code field} in {@code owner}, boxed if primitive. */
  static SavedField of(Object owner, Field field, @Nullable Object value) {
    long offset;
    try {
      offset = (long) Memory.GET_OFFSET.invokeExact(field);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
    if (value == null || !field.getType().isPrimitive()) {
      return new SavedField(owner, offset, 0, 0, value);
    }
    return switch (value) {
      case Long number -> new SavedField(owner, offset, Long.BYTES, number, null);
      case Integer number -> new SavedField(owner, offset, Integer.BYTES, number, null);
      case Boolean flag -> new SavedField(owner, offset, Byte.BYTES, flag ? 1 : 0, null);
      case Byte number -> new SavedField(owner, offset, Byte.BYTES, number, null);
      case Short number -> new SavedField(owner, offset, Short.BYTES, number, null);
      case Character code -> new SavedField(owner, offset, Short.BYTES, code, null);
      case Float number ->
          new SavedField(owner, offset, Integer.BYTES, Float.floatToRawIntBits(number), null);
      default ->
          new SavedField(
              owner, offset, Long.BYTES, Double.doubleToRawLongBits((Double) value), null);
    };
  }

  void restoreValue() {
    try {
      switch (size) {
        case 0 -> Memory.PUT_REFERENCE.invokeExact(owner, offset, reference);
        case Byte.BYTES -> Memory.PUT_BYTE.invokeExact(owner, offset, (byte) bits);
        case Short.BYTES -> Memory.PUT_SHORT.invokeExact(owner, offset, (short) bits);
        case Integer.BYTES -> Memory.PUT_INT.invokeExact(owner, offset, (int) bits);
        default -> Memory.PUT_LONG.invokeExact(owner, offset, bits);
      }
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
