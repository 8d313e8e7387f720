package io.pollux.core.internal.datagram;

import static io.pollux.core.internal.sys.Sys.SYSTEM;

import io.pollux.core.internal.buffer.Slot;
import io.pollux.core.internal.buffer.Window;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.IoBuffer;
import io.pollux.core.internal.sys.MessageBatch;
import io.pollux.core.internal.sys.SockAddr;
import java.io.IOException;
import java.net.InetSocketAddress;

/**
 * A receiver that takes a batch for one socket at a time, and describes the datagram that is on
 * offer.
 */
public final class DatagramReceiver {
  private static final int CAPACITY = 32;

  /** The extra cache line keeps the starts of the slots out of one cache set. */
  private static final int SLOT_STRIDE = Slot.BYTES + 64;

  private final Window window;
  private final AddressCache addresses;
  private final DatagramSender sender;
  private final MessageBatch messages;
  private final Slot[] slots = new Slot[CAPACITY];
  private final byte[] peer = new byte[SockAddr.IN6_BYTES];
  private final byte[] local = new byte[SockAddr.IN6_BYTES];
  private final int datagramsPerTurn;
  private int current;
  private int currentBytes;

  DatagramReceiver(Loop loop, Window window, AddressCache addresses, DatagramSender sender)
      throws IOException {
    this.window = window;
    datagramsPerTurn = loop.budget;
    this.addresses = addresses;
    this.sender = sender;
    IoBuffer memory = loop.allocate(CAPACITY * SLOT_STRIDE);
    messages = SYSTEM.openMessages(CAPACITY, memory);
    loop.onTermination(messages::close);
    for (int i = 0; i < CAPACITY; i++) {
      slots[i] = new Slot(memory, i * SLOT_STRIDE);
      messages.prepareReceive(i, slots[i].offset, Slot.BYTES);
    }
  }

  void receive(DatagramPort socket) {
    int count = CAPACITY;
    for (int offered = 0; offered < datagramsPerTurn && count == CAPACITY && socket.isOpen(); ) {
      count = messages.receive(socket.fd);
      if (count < 0 && count != -Errno.EAGAIN && count != -Errno.EINTR) {
        socket.report(Errno.exception(-count, "receive on " + socket));
      }
      for (current = 0; current < count; current++) {
        offered += offer(socket);
        slots[current].reclaim();
        messages.prepareReceive(current, slots[current].offset, Slot.BYTES);
      }
      sender.flush();
    }
  }

  /** Cuts what the kernel has joined back into its datagrams, and returns how many there were. */
  private int offer(DatagramPort socket) {
    int length = messages.length(current);
    int segmentBytes = messages.segmentBytes(current);
    int count = 0;
    for (int at = 0; (at < length || count == 0) && socket.isOpen(); at += currentBytes, count++) {
      currentBytes = segmentBytes == 0 ? length : Math.min(segmentBytes, length - at);
      window.show(slots[current], at + Math.min(currentBytes, socket.maxDatagramBytes));
      window.start = at;
      socket.events().onDatagram();
      window.clear();
    }
    return count;
  }

  public boolean isTruncated(DatagramPort socket) {
    return currentBytes > socket.maxDatagramBytes;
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
