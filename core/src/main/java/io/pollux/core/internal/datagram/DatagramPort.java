package io.pollux.core.internal.datagram;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.SOCKETS;
import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.io.Wildcard;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.poller.Operation;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.PollSet;
import io.pollux.core.internal.sys.SockAddr;
import io.pollux.core.internal.sys.SocketCalls;
import io.pollux.core.internal.sys.SocketOption;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A bound UDP socket. No public method runs a callback. */
public final class DatagramPort extends Operation {
  /** What other threads may have handed over and the loop not yet taken. */
  private static final int POSTED_BYTES_MAX = 4 * 1024 * 1024;

  /** About the heap that a posted datagram takes beside its content. */
  private static final int POSTED_OVERHEAD_BYTES = 128;

  public final InetSocketAddress address;
  final int maxDatagramBytes;

  /** The largest datagrams that may be sent as one run, which is zero if the kernel cannot. */
  int segmentBytesMax;

  private final Loop loop;
  private final String description;
  private final @Nullable InetSocketAddress remote;
  private final AtomicLong dropped = new AtomicLong();
  private @Nullable DatagramEvents events;
  private DatagramTransport.@Nullable Parts parts;
  private volatile boolean open = true;
  private boolean released;

  // Guarded by this, as are the end of `open` and the use of the descriptor by other threads.
  private List<Runnable> posted = new ArrayList<>();
  private volatile int postedBytes;
  private long droppedReceives;

  private DatagramPort(Loop loop, int fd, InetSocketAddress address, DatagramSettings settings)
      throws IOException {
    super(fd);
    this.loop = loop;
    this.address = address;
    maxDatagramBytes = settings.maxDatagramBytes();
    // A kernel that lacks the option would ignore it on a send, and join the datagrams.
    segmentBytesMax = SocketOption.UDP_SEGMENT.get(fd) < 0 ? 0 : DatagramSender.DATAGRAM_BYTES_MAX;
    remote = settings.remote();
    description =
        "UDP socket "
            + SockAddr.describe(SockAddr.encode(address))
            + (remote == null ? "" : " to " + SockAddr.describe(SockAddr.encode(remote)));
  }

  /** Any thread. The caller must {@link #start} the socket. */
  public static DatagramPort bind(
      DatagramTransport transport, InetSocketAddress where, DatagramSettings settings)
      throws IOException {
    byte[] local = SockAddr.encode(where);
    InetSocketAddress remote = settings.remote();
    boolean hasIpv4Peer = remote != null && remote.getAddress() instanceof Inet4Address;
    if (!Wildcard.isUnnamed(where) || hasIpv4Peer) {
      return bind(transport.loop, where, local, SockAddr.describe(local), settings);
    }
    byte[] wildcard = Wildcard.toBind(local, settings.ipv6Only());
    String name = Wildcard.describe(wildcard, settings.ipv6Only());
    return bind(transport.loop, where, wildcard, name, settings);
  }

  private static DatagramPort bind(
      Loop loop, InetSocketAddress where, byte[] local, String name, DatagramSettings settings)
      throws IOException {
    String call = "bind UDP to " + name;
    int fd = Errno.check(SOCKETS.open(SockAddr.family(local), SocketCalls.SOCK_DGRAM), call);
    try {
      InetAddress host = where.getAddress();
      settings.applyTo(
          fd, SockAddr.family(local), host.isAnyLocalAddress() || host.isMulticastAddress());
      Errno.check(SOCKETS.bind(fd, local), call);
      if (settings.remote() != null) {
        byte[] remote = SockAddr.encode(settings.remote());
        Errno.check(SOCKETS.connect(fd, remote), "connect UDP to " + SockAddr.describe(remote));
      }
      SocketAddress bound = Wildcard.asAsked(where, SockAddr.decode(SOCKETS.boundName(fd, local)));
      return new DatagramPort(loop, fd, (InetSocketAddress) bound, settings);
    } catch (IOException e) {
      DESCRIPTORS.close(fd);
      throw e;
    }
  }

  /** Any thread. */
  public void start(DatagramTransport transport, DatagramEvents listener) {
    events = listener;
    if (loop.isStopping() || !post(() -> register(transport), POSTED_OVERHEAD_BYTES)) {
      DESCRIPTORS.close(fd);
      throw Loop.stopped();
    }
    if (loop.isOwner()) {
      sendPosted();
    }
  }

  private void register(DatagramTransport transport) {
    try {
      parts = transport.parts();
      loop.poller.add(this, PollSet.READABLE);
    } catch (IOException e) {
      parts = null; // or what has been posted would be sent on a closed descriptor

      report(e);
      close();
    }
    if (loop.isShuttingDown()) {
      loop.immediates.add(this::drain);
    }
  }

  public DatagramReceiver receiver() {
    return requireNonNull(parts).receiver();
  }

  DatagramEvents events() {
    return requireNonNull(events);
  }

  @Override
  protected void onReady(int ready) {
    receiver().receive(this);
  }

  // Sending

  /** Any thread. Returns false if the datagram was dropped at once. */
  public boolean send(
      byte[] bytes,
      int offset,
      int length,
      @Nullable InetSocketAddress to,
      @Nullable InetSocketAddress from) {
    if (loop.isOwner()) {
      sendPosted();
      return open && sendNow(bytes, offset, length, to, from);
    }
    byte[] copy = Arrays.copyOfRange(bytes, offset, offset + length);
    return post(
        () -> sendNow(copy, 0, length, to, from),
        Math.min(length, POSTED_BYTES_MAX) + POSTED_OVERHEAD_BYTES);
  }

  private boolean sendNow(
      byte[] bytes,
      int offset,
      int length,
      @Nullable InetSocketAddress to,
      @Nullable InetSocketAddress from) {
    try {
      return parts != null
          && parts
              .sender()
              .add(
                  this,
                  bytes,
                  offset,
                  length,
                  to == null ? null : parts.addresses().encode(to),
                  from == null ? null : parts.addresses().encode(checkSource(from, to)));
    } catch (IOException unusable) {
      drop(unusable);
      return false;
    }
  }

  /** The kernel would pass over such a source in silence, and choose another. */
  private InetSocketAddress checkSource(InetSocketAddress from, @Nullable InetSocketAddress to)
      throws SocketException {
    InetSocketAddress peer = to == null ? requireNonNull(remote) : to;
    InetAddress source = from.getAddress();
    if (source != null
        && !source.isAnyLocalAddress()
        && (source instanceof Inet4Address) != (peer.getAddress() instanceof Inet4Address)) {
      throw new SocketException(
          "send to %s on %s: the source %s is of another IP version".formatted(peer, this, from));
    }
    return from;
  }

  private synchronized boolean post(Runnable call, int bytes) {
    if (postedBytes >= POSTED_BYTES_MAX) {
      countDropped(1);
      return false;
    }
    if (!open || (postedBytes == 0 && !loop.post(this::runPosted))) {
      return false;
    }
    posted.add(call);
    postedBytes += bytes;
    return true;
  }

  /** Keeps a send on the loop from overtaking those that happened before it. */
  void sendPosted() {
    if (postedBytes > 0) {
      runPosted();
    }
  }

  private void runPosted() {
    List<Runnable> taken;
    synchronized (this) {
      taken = posted;
      posted = new ArrayList<>();
      postedBytes = 0;
    }
    taken.forEach(Runnable::run);
  }

  void drop(IOException error) {
    countDropped(1);
    report(error);
  }

  void countDropped(int count) {
    dropped.addAndGet(count);
  }

  /** Errors queue in the phase in which the socket's end does, so that none can follow it. */
  void report(IOException error) {
    loop.closes.add(() -> events().onError(error));
  }

  // State

  /** Any thread. */
  public long droppedSends() {
    return dropped.get();
  }

  /** Any thread. */
  public synchronized long droppedReceives() {
    long counted = open ? SOCKETS.drops(fd) : -1;
    if (counted >= 0) {
      droppedReceives += (counted - droppedReceives) & 0xffff_ffffL;
    }
    return droppedReceives;
  }

  /** Any thread. */
  public boolean isConnected() {
    return remote != null;
  }

  /** Any thread. */
  public boolean isOpen() {
    return open;
  }

  /** Any thread. */
  public synchronized void setMembership(InetAddress group, int interfaceIndex, boolean member)
      throws IOException {
    String call = (member ? "join " : "leave ") + group.getHostAddress() + " on " + this;
    if (!open) {
      throw new SocketException(call + ": it is closed");
    }
    byte[] encoded = SockAddr.encode(new InetSocketAddress(group, 0));
    Errno.check(SOCKETS.setMembership(fd, encoded, interfaceIndex, member), call);
  }

  // Ending

  /** Any thread. */
  public synchronized void close() {
    markClosed();
    loop.runOrPost(this::stop);
  }

  private synchronized void markClosed() {
    droppedReceives(); // its last count
    open = false;
  }

  @Override
  protected boolean delaysShutdown() {
    return true;
  }

  @Override
  protected void drain() {
    if (open) {
      events().onShutdown();
    }
  }

  @Override
  protected void stop() {
    markClosed();
    if (!released) {
      released = true;
      runPosted();
      if (parts != null) {
        parts.sender().flush();
      }
      loop.poller.close(this);
      loop.closes.add(events()::onClosed);
    }
  }

  @Override
  public String toString() {
    return description;
  }
}
