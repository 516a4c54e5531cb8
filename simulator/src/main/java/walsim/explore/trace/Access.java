package walsim.explore.trace;

import walsim.sim.runtime.Operation;
import walsim.sim.runtime.SharedObject;

/**
 * An operation on a shared object.
 *
 * @param serial the object's {@linkplain SharedObject#serial serial number}
 * @param objectName the object's name at the time of the operation; a buffer is named after its
 *     page
 */
public record Access(Operation op, int serial, SharedObject.Category category, String objectName) {
  static Access of(Operation op, SharedObject target) {
    return new Access(op, target.serial(), target.category(), target.toString());
  }

  boolean isPageAccess() {
    return category == SharedObject.Category.PAGE;
  }
}
