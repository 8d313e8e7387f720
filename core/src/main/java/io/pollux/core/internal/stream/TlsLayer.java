package io.pollux.core.internal.stream;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.internal.buffer.ByteQueue;
import io.pollux.core.internal.poller.Alarm;
import io.pollux.core.internal.poller.Clock;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.tls.ClientHello;
import io.pollux.core.internal.tls.Endpoint;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLProtocolException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * TLS on one socket: its handshake, and how it fails. Records come in through {@link TlsReader} and
 * go out through {@link TlsWriter}. The alarm is the handshake's deadline.
 */
public final class TlsLayer extends Alarm {
  final TlsReader reader;
  final TlsWriter writer;
  private final StreamSocket socket;
  private final TlsSettings settings;
  private final TlsWorkspace workspace;
  private final CompletableFuture<Void> handshake;

  /** A server makes it only once a whole record has come, and its turn with it. */
  private @Nullable Endpoint endpoint;

  private volatile @Nullable Agreement agreement;

  /** Whether the engine is with another thread, or not admitted yet: it must not be touched. */
  private boolean waiting;

  private boolean sentAlert;

  /** Whether the server may yet refuse this client's certificate. Any later record settles it. */
  private boolean unjudged;

  /** What the handshake settled. The protocol is ALPN's, or empty. */
  public record Agreement(SSLSession session, String protocol) {}

  private TlsLayer(
      StreamSocket socket,
      TlsSettings settings,
      TlsWorkspace workspace,
      CompletableFuture<Void> handshake) {
    this.socket = socket;
    this.settings = settings;
    this.workspace = workspace;
    this.handshake = handshake;
    reader = new TlsReader(this, socket, workspace);
    writer = new TlsWriter(socket.transport.pool, workspace);
  }

  /**
   * Makes TLS of all further output, and of all input that is still unread. Runs no callback.
   *
   * @param handshake completes on the loop, before any decrypted byte or the ending is reported
   */
  public static void start(
      StreamSocket socket, TlsSettings settings, CompletableFuture<Void> handshake) {
    Loop loop = socket.transport.loop;
    try {
      TlsLayer layer = new TlsLayer(socket, settings, socket.transport.tlsWorkspace(), handshake);
      socket.tls = layer;
      socket.outbound.sendQueuedInTheClear(layer.writer);
      loop.timers.set(layer, Clock.plus(Clock.now(), settings.timeoutNanos()));
      loop.immediates.add(layer::proceedUnlessWaiting);
    } catch (IOException e) {
      socket.fail(CloseKind.IO_FAILED, e);
      loop.closes.add(() -> handshake.completeExceptionally(e));
    }
  }

  /** Any thread. Returns null until the handshake is done. */
  @Nullable Agreement agreement() {
    return agreement;
  }

  /** Any thread. */
  boolean isEstablished() {
    return agreement != null;
  }

  /** Returns whether the peer has sent anything at all. */
  public boolean hasHeardPeer() {
    return reader.hasHeardPeer();
  }

  boolean isWaiting() {
    return waiting;
  }

  boolean hasSentAlert() {
    return sentAlert;
  }

  boolean isUnjudged() {
    return unjudged;
  }

  void onRecordAccepted() {
    unjudged = false;
  }

  /** Goes on after whatever it was waiting for. */
  void proceed() {
    waiting = false;
    if (socket.isOpen()) {
      reader.decryptPending();
      socket.updateInterest();
    }
  }

  /**
   * Does whatever the engine wants other than input. Returns the engine if it can take input now.
   *
   * @param hasRecord whether {@code records} begins with a whole one
   */
  @Nullable SSLEngine prepareForInput(ByteBuffer records, boolean hasRecord) throws IOException {
    if (waiting) {
      return null;
    }
    if (endpoint == null) {
      if (!settings.client()) {
        waiting = hasRecord && !workspace.handshakes.admit(this);
        if (waiting || !hasRecord) {
          return null;
        }
      }
      endpoint =
          settings.endpoints().apply(settings.client() ? "" : ClientHello.serverName(records));
      endpoint.engine().beginHandshake();
    }
    SSLEngine running = endpoint.engine();
    if (running.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
      writer.encryptControl(running);
      socket.outbound.scheduleUnlessBlocked();
    }
    HandshakeStatus status = running.getHandshakeStatus();
    if (status != HandshakeStatus.NOT_HANDSHAKING && status != HandshakeStatus.NEED_WRAP) {
      refuseRenegotiation(running);
    }
    if (status == HandshakeStatus.NEED_TASK) {
      delegate(running);
      return null;
    }
    if (status == HandshakeStatus.NOT_HANDSHAKING && !isEstablished()) {
      establish(endpoint);
    }
    return socket.isOpen() ? running : null;
  }

  private void refuseRenegotiation(SSLEngine running) throws SSLException {
    if (isEstablished()
        && !running.isOutboundDone()
        && !running.getSession().getProtocol().equals("TLSv1.3")) {
      throw new SSLProtocolException("the peer tried to renegotiate, which is refused");
    }
  }

  private void delegate(SSLEngine running) {
    workspace.handshakes.compute(
        this,
        settings.executor(),
        () -> {
          Runnable task;
          while (socket.isOpen() && (task = running.getDelegatedTask()) != null) {
            task.run();
          }
        },
        thrown -> {
          waiting = false;
          if (thrown != null) {
            fail(thrown);
          }
          proceed();
          socket.outbound.scheduleUnlessBlocked();
        });
    waiting = true;
  }

  private void establish(Endpoint done) throws SSLException {
    SSLEngine running = done.engine();
    if (running.isInboundDone() || running.isOutboundDone()) {
      throw new SSLHandshakeException("the peer gave the handshake up");
    }
    done.checkPeer();
    unjudged = done.finishesUnjudged();
    agreement =
        new Agreement(
            running.getSession(), requireNonNullElse(running.getApplicationProtocol(), ""));
    leaveHandshake();
    socket.outbound.scheduleUnlessBlocked();
    handshake.complete(null);
  }

  /**
   * Moves what can be sent now from {@code plain} to the writer, and ends TLS if it is the last.
   */
  void encrypt(ByteQueue plain, boolean last) {
    if (endpoint != null && isEstablished() && !waiting) {
      try {
        writer.encrypt(endpoint.engine(), plain, last);
      } catch (SSLException | RuntimeException e) {
        fail(e);
      } catch (IOException unreadableFile) {
        socket.fail(CloseKind.IO_FAILED, unreadableFile);
      }
    }
  }

  /** Ends the socket, after an alert if the engine has one. */
  void fail(Throwable thrown) {
    if (!socket.isOpen()) {
      return;
    }
    if (endpoint != null && !waiting) {
      sentAlert = writer.sendAlertNow(endpoint.engine(), socket.fd);
    }
    String what =
        (isEstablished() ? "TLS" : "TLS handshake")
            + " failed on the "
            + socket
            + ": "
            + explain(thrown);
    SSLException named =
        isEstablished() && !(thrown instanceof SSLHandshakeException)
            ? new SSLException(what)
            : new SSLHandshakeException(what);
    socket.fail(CloseKind.TLS_FAILED, named.initCause(thrown));
  }

  private String explain(Throwable thrown) {
    String message = requireNonNullElse(thrown.getMessage(), thrown.toString());
    if (endpoint != null && message.contains("Illegal server name")) {
      // The JDK's own words have the peer's bytes in them, unescaped.
      return "the JDK refuses to be asked for the name \"%s\", unless it runs with -Djdk.tls.server.disableExtensions=server_name"
          .formatted(endpoint.engine().getPeerHost());
    }
    return message;
  }

  void giveWay(int newerOnes) {
    timeOut("before " + newerOnes + " newer ones came");
  }

  @Override
  protected void fire() {
    timeOut("in " + Clock.describe(settings.timeoutNanos()));
  }

  private void timeOut(String limit) {
    socket.fail(
        CloseKind.HANDSHAKE_TIMEOUT,
        new SocketTimeoutException(
            "the TLS handshake of the " + socket + " did not finish " + limit));
  }

  /** Gives everything back: the socket has ended. */
  void discard() {
    leaveHandshake();
    reader.discard();
    writer.discard();
  }

  /** Takes the socket's descriptor. */
  void closeLingering(Runnable onGone) {
    LingeringClose.start(socket.transport.loop, socket.fd, workspace.nativeBytes, onGone);
  }

  /** Runs callbacks, so it is for the close phase. */
  void settle(@Nullable Throwable cause) {
    if (endpoint != null && !waiting) {
      endpoint.release(workspace.encrypted);
    }
    if (!isEstablished()) {
      handshake.completeExceptionally(
          cause != null ? cause : new SSLHandshakeException(socket + " was closed"));
    }
  }

  /** Input may have come first, and the helper then holds the engine's lock. */
  private void proceedUnlessWaiting() {
    if (!waiting) {
      proceed();
    }
  }

  private void leaveHandshake() {
    socket.transport.loop.timers.remove(this);
    workspace.handshakes.forget(this);
  }
}
