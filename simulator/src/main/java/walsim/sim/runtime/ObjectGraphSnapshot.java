package walsim.sim.runtime;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Saves every field and array that is reachable from an object, and restores them in place any
 * number of times. If no thread is inside a continuation, that is the entire state of a simulation,
 * so a search runs a scenario's setup only once.
 */
public final class ObjectGraphSnapshot {
  /** Marks an object that is deeply immutable. */
  public interface Immutable {}

  /** The object graph contains a mutable JDK object whose state a snapshot cannot restore. */
  public static final class UnsupportedTypeException extends Exception {
    private static final long serialVersionUID = 1L;

    UnsupportedTypeException(Class<?> type) {
      super("cannot restore the state of " + type.getName());
    }
  }

  private static final Set<Class<?>> IMMUTABLE_JDK_TYPES =
      Set.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          Instant.class,
          Duration.class,
          Class.class);

  private record SavedArray(Object array, Object copy, int length) {}

  /** The instance fields of each class, or empty if the class is unsupported. */
  private static final ClassValue<Optional<List<Field>>> INSTANCE_FIELDS =
      new ClassValue<>() {
        @Override
        protected Optional<List<Field>> computeValue(Class<?> type) {
          Optional<List<Field>> inherited =
              type.getSuperclass() == null ? Optional.of(List.of()) : get(type.getSuperclass());
          if (inherited.isEmpty()) {
            return inherited;
          }
          var instanceFields = new ArrayList<>(inherited.get());
          for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers())) {
              continue;
            }
            if (!isStateInFields(type) || !field.trySetAccessible()) {
              return Optional.empty();
            }
            instanceFields.add(field);
          }
          return Optional.of(instanceFields);
        }
      };

  private final List<SavedArray> arrays = new ArrayList<>();
  private final List<SavedField> fields = new ArrayList<>();

  /**
   * Saves the state that is reachable from {@code root}.
   *
   * @param constant selects additional objects that are neither saved nor traversed
   * @throws UnsupportedTypeException if a reachable JDK object is neither a known immutable value
   *     nor of a class in {@code java.util}, or if the JVM does not open that package and export
   *     {@code jdk.internal.misc}
   */
  public ObjectGraphSnapshot(Object root, Predicate<Object> constant)
      throws UnsupportedTypeException {
    if (!SavedField.isSupported()) {
      throw new UnsupportedTypeException(root.getClass());
    }
    Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    var pending = new ArrayDeque<Object>();
    Consumer<@Nullable Object> enqueue =
        next -> {
          if (next != null && !isConstant(next) && !constant.test(next) && visited.add(next)) {
            pending.push(next);
          }
        };
    enqueue.accept(root);
    try {
      while (!pending.isEmpty()) {
        Object object = pending.pop();
        if (object.getClass().isArray()) {
          saveArray(object, enqueue);
        } else {
          saveFields(object, enqueue);
        }
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Outside {@code java.util}, a JDK class may keep state in native memory or in the JVM. */
  private static boolean isStateInFields(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    boolean isJdkType = loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    return !isJdkType || type.getPackageName().equals("java.util");
  }

  /** An exception is not modified after it is thrown. The carrier threads are idle between runs. */
  private static boolean isConstant(Object object) {
    return object instanceof Immutable
        || IMMUTABLE_JDK_TYPES.contains(object.getClass())
        || object instanceof Enum<?>
        || object instanceof Throwable
        || object instanceof CarrierThreadPool;
  }

  private void saveArray(Object array, Consumer<@Nullable Object> enqueue) {
    int length = Array.getLength(array);
    if (length > 0) {
      Object copy = Array.newInstance(array.getClass().getComponentType(), length);
      System.arraycopy(array, 0, copy, 0, length);
      arrays.add(new SavedArray(array, copy, length));
    }
    if (array instanceof Object[] elements) {
      Arrays.stream(elements).forEach(enqueue);
    }
  }

  private void saveFields(Object object, Consumer<@Nullable Object> enqueue)
      throws IllegalAccessException, UnsupportedTypeException {
    Class<?> type = object.getClass();
    for (Field field :
        INSTANCE_FIELDS.get(type).orElseThrow(() -> new UnsupportedTypeException(type))) {
      Object value = field.get(object);
      enqueue.accept(value);
      if (!Modifier.isFinal(field.getModifiers())) {
        fields.add(SavedField.of(object, field, value));
      }
    }
  }

  public void restore() {
    for (SavedArray saved : arrays) {
      System.arraycopy(saved.copy, 0, saved.array, 0, saved.length);
    }
    for (SavedField field : fields) {
      field.restoreValue();
    }
  }
}
