package io.pollux.core;

import io.pollux.core.internal.datagram.DatagramEvents;
import java.io.IOException;

/** Passes a UDP socket's events to the user's handler, and keeps its exceptions from the loop. */
final class DatagramAdapter implements DatagramEvents {
  private static final String THREW = "a datagram handler threw an exception";

  private final UdpSocket socket;
  private final DatagramHandler handler;
  private final Input input;
  private final Datagram datagram;

  DatagramAdapter(UdpSocket socket, DatagramHandler handler) {
    this.socket = socket;
    this.handler = handler;
    input = new Input(socket.owner.transport.window);
    datagram = new Datagram(socket, input);
  }

  @Override
  public void onDatagram() {
    input.lend(true);
    input.consume(0); // forgets what it knew of the last datagram's bytes
    try {
      handler.onDatagram(datagram);
    } catch (Throwable thrown) {
      socket.report(THREW, thrown);
    } finally {
      input.takeBack();
    }
  }

  @Override
  public void onError(IOException error) {
    try {
      handler.onError(socket, error);
    } catch (Throwable thrown) {
      socket.report(THREW, thrown);
    }
  }

  @Override
  public void onShutdown() {
    try {
      handler.onShutdown(socket);
    } catch (Throwable thrown) {
      socket.close();
      socket.report(THREW, thrown);
    }
  }

  @Override
  public void onClosed() {
    socket.owner.loop.runCallback("a datagram handler", () -> handler.onClose(socket));
  }
}
