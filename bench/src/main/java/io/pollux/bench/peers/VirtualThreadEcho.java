package io.pollux.bench.peers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** The JDK's blocking sockets, with a virtual thread for each. */
public final class VirtualThreadEcho {
  private VirtualThreadEcho() {}

  public static void main(String[] args) throws IOException {
    try (ServerSocket server = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress())) {
      System.out.println("listening on " + server.getLocalSocketAddress());
      while (true) {
        Socket socket = server.accept();
        Thread.startVirtualThread(() -> echo(socket));
      }
    }
  }

  private static void echo(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      socket.getInputStream().transferTo(socket.getOutputStream());
    } catch (IOException _) {
      // The load resets its connections at the end of a turn.
    }
  }
}
