package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.control.ControlHandler;
import io.pollux.core.internal.process.Child;
import io.pollux.core.internal.socket.CloseKind;
import io.pollux.core.internal.socket.StreamEvents;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes a socket's events to the user's handler, and keeps its exceptions from the loop. */
final class HandlerAdapter implements StreamEvents {
  private static final ConnectionHandler NOT_YET_CHOSEN = _ -> {};

  private final Connection connection;
  private final Input input;
  private ConnectionHandler handler = NOT_YET_CHOSEN;
  private @Nullable Runnable closeAction;

  /** The child whose output this is. */
  @Nullable Child writer;

  HandlerAdapter(Connection connection, boolean endEndsLine) {
    this.connection = connection;
    input = new Input(connection.owner.transport.window, endEndsLine);
  }

  /** Asks for the first handler. Returns what the factory threw, having ended the connection. */
  @Nullable Throwable open(HandlerFactory factory) {
    try {
      ConnectionHandler first = requireNonNull(factory.open(connection), "the handler is null");
      if (handler.equals(NOT_YET_CHOSEN)) { // else the factory has called setHandler
        handler = first;
      } else if (handler instanceof Pipe pipe && NOT_YET_CHOSEN.equals(pipe.replaced)) {
        pipe.replaced = first;
      }
      return null;
    } catch (Throwable thrown) {
      connection.socket.fail(CloseKind.HANDLER_FAILED, thrown);
      return thrown;
    }
  }

  ConnectionHandler handler() {
    return handler;
  }

  void setHandler(ConnectionHandler next) {
    if (handler instanceof Pipe pipe) {
      pipe.replaced = next;
    } else {
      handler = next;
    }
  }

  @Override
  public void onData() {
    input.lend(connection.socket.inbound.hasReceivedEnd());
    try {
      handler.onData(input);
    } catch (Throwable thrown) {
      fail(thrown);
    } finally {
      input.takeBack();
    }
  }

  @Override
  public boolean awaitsEnd() {
    return input.awaitsEnd();
  }

  @Override
  public void onEnd() {
    input.lend(true);
    try {
      handler.onEnd(connection, input);
    } catch (Throwable thrown) {
      fail(thrown);
    } finally {
      input.takeBack();
    }
  }

  @Override
  public void onWritable() {
    try {
      handler.onWritable(connection);
    } catch (Throwable thrown) {
      fail(thrown);
    }
  }

  @Override
  public void onShutdown() {
    try {
      handler.onShutdown(connection);
    } catch (Throwable thrown) {
      fail(thrown);
    }
  }

  @Override
  public @Nullable ControlHandler control() {
    return handler instanceof ControlHandler control ? control : null;
  }

  @Override
  public void onHalfClose() {
    tell(ControlHandler::onHalfClose);
  }

  @Override
  public void onOutOfMemory(IOException cause) {
    tell(control -> control.onOutOfMemory(cause));
  }

  private void tell(Consumer<ControlHandler> event) {
    try {
      if (handler instanceof ControlHandler control) {
        event.accept(control);
      }
    } catch (Throwable thrown) {
      fail(thrown);
    }
  }

  @Override
  public void whenClosed(Runnable action) {
    closeAction = action;
  }

  @Override
  public void onClosed(CloseKind kind, @Nullable Throwable cause) {
    try {
      handler.onClose(connection, CloseReason.of(kind), cause);
    } catch (Throwable thrown) {
      report(thrown);
    }
    if (closeAction != null) {
      connection.owner.loop.runCallback("a close action", closeAction);
    }
    connection.completeEnd();
  }

  private void fail(Throwable thrown) {
    connection.socket.fail(CloseKind.HANDLER_FAILED, thrown);
    report(thrown);
  }

  void report(Throwable thrown) {
    connection.owner.loop.report(
        "the handler of the " + connection + " threw an exception", thrown);
  }
}
