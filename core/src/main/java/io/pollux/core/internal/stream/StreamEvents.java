package io.pollux.core.internal.stream;

import org.jspecify.annotations.Nullable;

/** What a stream socket tells the layer above. Calls never nest, and must not throw. */
public interface StreamEvents {
  /** The loop's window shows input. What is left in it is offered again. */
  void onData();

  /** The peer has ended its output. The loop's window shows what was never consumed. */
  void onEnd();

  void onWritable();

  void onShutdown();

  /** The last call. The cause is null only for {@link CloseKind#FINISHED}. */
  void onClosed(CloseKind kind, @Nullable Throwable cause);
}
