package io.pollux.core.internal.datagram;

import io.pollux.core.internal.buffer.Slot;
import io.pollux.core.internal.buffer.Window;
import io.pollux.core.internal.poller.Loop;
import io.pollux.linux.Errno;
import io.pollux.linux.Messages;
import io.pollux.linux.NativeBuffer;
import io.pollux.linux.SockAddr;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Receives a batch for one socket at a time, and describes the datagram that is on offer. */
public final class DatagramReceiver {
  private static final int CAPACITY = 32;

  /** The extra cache line keeps the starts of the slots out of one cache set. */
  private static final int SLOT_STRIDE = Slot.BYTES + 64;

  private final Window window;
  private final AddressCache addresses;
  private final DatagramSender sender;
  private final Messages messages;
  private final Slot[] slots = new Slot[CAPACITY];
  private final byte[] peer = new byte[SockAddr.IN6_BYTES];
  private final byte[] local = new byte[SockAddr.IN6_BYTES];
  private final int batchesPerTurn;
  private int current;

  DatagramReceiver(Loop loop, Window window, AddressCache addresses, DatagramSender sender)
      throws IOException {
    this.window = window;
    batchesPerTurn = Math.ceilDiv(loop.budget, CAPACITY);
    this.addresses = addresses;
    this.sender = sender;
    messages = new Messages(CAPACITY);
    loop.onTermination(messages::close);
    NativeBuffer memory = loop.allocate(CAPACITY * SLOT_STRIDE);
    for (int i = 0; i < CAPACITY; i++) {
      slots[i] = new Slot(memory, i * SLOT_STRIDE);
      messages.prepareReceive(i, slots[i].address(), Slot.BYTES);
    }
  }

  void receive(DatagramPort socket) {
    int count = CAPACITY;
    for (int batch = 0; batch < batchesPerTurn && count == CAPACITY && socket.isOpen(); batch++) {
      count = messages.receive(socket.fd);
      if (count < 0 && count != -Errno.EAGAIN && count != -Errno.EINTR) {
        socket.report(Errno.exception(-count, "receive on " + socket));
      }
      for (current = 0; current < count; current++) {
        if (socket.isOpen()) {
          window.show(slots[current], Math.min(messages.length(current), socket.maxDatagramBytes));
          socket.events().onDatagram();
          window.clear();
        }
        slots[current].reclaim();
        messages.prepareReceive(current, slots[current].address(), Slot.BYTES);
      }
      sender.flush();
    }
  }

  public boolean isTruncated(DatagramPort socket) {
    return messages.length(current) > socket.maxDatagramBytes;
  }

  public InetSocketAddress sender() {
    return addresses.decode(peer());
  }

  /** Returns where the datagram was sent, or where a reply to it leaves from. */
  public InetSocketAddress local(DatagramPort socket, boolean forReply) {
    return readLocal(socket, forReply) ? addresses.decode(local) : socket.address;
  }

  /** Sends to the datagram's sender, from the address that it asked. */
  public boolean reply(DatagramPort socket, byte[] bytes, int offset, int length) {
    socket.sendPosted();
    return socket.isOpen()
        && sender.add(
            socket,
            bytes,
            offset,
            length,
            socket.isConnected() ? null : peer(),
            readLocal(socket, true) ? local : null);
  }

  private byte[] peer() {
    messages.readPeer(current, peer);
    return peer;
  }

  private boolean readLocal(DatagramPort socket, boolean forReply) {
    SockAddr.setPort(local, socket.address.getPort());
    return messages.readLocal(current, local, forReply);
  }
}
