package io.pollux.core.internal.socket;

import io.pollux.core.internal.control.ControlHandler;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The listener of a stream socket. Calls never nest, and must not throw. */
public interface StreamEvents {
  /** The loop's window shows input. What is left in it is offered again. */
  void onData();

  /** Returns whether {@link #onData} has left bytes that it can take once the input has ended. */
  default boolean awaitsEnd() {
    return false;
  }

  /** The peer has ended its output. The loop's window shows what was never consumed. */
  void onEnd();

  void onWritable();

  void onShutdown();

  /** Returns the handler, if it is one of Pollux's own. */
  default @Nullable ControlHandler control() {
    return null;
  }

  /** Calls {@link ControlHandler#onHalfClose}. */
  default void onHalfClose() {}

  /** Calls {@link ControlHandler#onOutOfMemory}. */
  default void onOutOfMemory(IOException cause) {}

  /** See {@code ConnectionControl.whenClosed}. */
  default void whenClosed(Runnable action) {
    throw new IllegalStateException("the socket has no handler yet");
  }

  /** The last call. The cause is null only for {@link CloseKind#FINISHED}. */
  void onClosed(CloseKind kind, @Nullable Throwable cause);
}
