package io.pollux.core.internal.tls;

import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.socket.CloseKind;
import io.pollux.core.internal.socket.StreamSocket;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The TLS of one loop. Its workspace is made when the first connection needs it. */
public final class TlsTransport {
  private @Nullable TlsWorkspace workspace;

  /**
   * Makes TLS of all further output, and of all input that is still unread. Runs no callback.
   *
   * @param handshake completes on the loop, before any decrypted byte or the ending is reported
   */
  public void start(StreamSocket socket, TlsSettings settings, CompletableFuture<Void> handshake) {
    Loop loop = socket.transport.loop;
    try {
      if (workspace == null) {
        workspace = new TlsWorkspace(loop);
      }
      TlsLayer.start(socket, settings, workspace, handshake);
    } catch (IOException e) {
      socket.fail(CloseKind.IO_FAILED, e);
      loop.closes.add(() -> handshake.completeExceptionally(e));
    }
  }
}
