package io.pollux.scheduler;

import java.util.function.BooleanSupplier;

/** One connection's way through its service's admission. It lives on the connection's loop. */
final class Permit {
  private final Caller<?, ?> caller;
  private final BooleanSupplier isStillWanted;
  private final Runnable then;
  private boolean awaited;
  private boolean held;

  /** {@code then} runs after each wait. */
  Permit(Caller<?, ?> caller, BooleanSupplier isStillWanted, Runnable then) {
    this.caller = caller;
    this.isStillWanted = isStillWanted;
    this.then = then;
  }

  boolean isAwaited() {
    return awaited;
  }

  /** Returns true if the caller now has one to use up, and otherwise joins the queue. */
  boolean take() {
    if (held || caller.serving.tryAcquire()) {
      held = false;
      return true;
    }
    awaited = true;
    caller.serving.admission.await(() -> caller.lane.post(this::onGranted));
    return false;
  }

  private void onGranted() {
    awaited = false;
    held = true;
    if (!isStillWanted.getAsBoolean()) {
      giveBack();
    }
    then.run();
  }

  void giveBack() {
    if (held) {
      held = false;
      caller.serving.release(0);
    }
  }
}
