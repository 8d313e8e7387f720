package io.pollux.scheduler.internal.server;

import io.pollux.scheduler.internal.LoopContext;
import java.util.function.BooleanSupplier;

/**
 * One connection's way to a permit for a request that it has yet to decode. It lives on the
 * connection's loop.
 */
public final class Permit {
  private final Admission admission;
  private final LoopContext context;
  private final BooleanSupplier isStillWanted;
  private final Runnable then;
  private boolean awaited;
  private boolean held;

  /** {@code then} runs after each wait. */
  public Permit(
      Admission admission, LoopContext context, BooleanSupplier isStillWanted, Runnable then) {
    this.admission = admission;
    this.context = context;
    this.isStillWanted = isStillWanted;
    this.then = then;
  }

  public boolean isAwaited() {
    return awaited;
  }

  /** Returns true if the caller now has one to use up, and otherwise joins the queue. */
  public boolean take() {
    if (held || admission.tryAcquire(0)) {
      held = false;
      return true;
    }
    awaited = true;
    admission.await(0, () -> context.post(this::onGranted));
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

  public void giveBack() {
    if (held) {
      held = false;
      admission.release(0);
    }
  }
}
