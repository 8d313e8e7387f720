package io.pollux.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Has a C compiler confirm every number and offset against the system's headers. */
class KernelHeadersTest {
  private static final String HEADERS =
      "errno.h fcntl.h poll.h stddef.h time.h netinet/in.h netinet/tcp.h netinet/udp.h sys/epoll.h sys/ioctl.h"
          + " sys/mman.h sys/resource.h sys/socket.h sys/syscall.h sys/un.h linux/io_uring.h"
          + " linux/sock_diag.h linux/sockios.h signal.h spawn.h sys/inotify.h sys/wait.h";

  private final StringBuilder claims = new StringBuilder();

  @BeforeAll
  static void needsCompiler() {
    assumeTrue(
        Files.exists(Path.of("/usr/bin/cc")) || System.getenv("CI") != null, "cc is not installed");
  }

  @Test
  void constantsMatchTheirCNames() throws Exception {
    for (Class<?> type :
        List.of(
            Errno.class,
            Epoll.class,
            Descriptors.class,
            Inotify.class,
            Processes.class,
            Spawn.class,
            IoUring.class,
            KernelPipe.class,
            NativeBuffer.class,
            Sockets.class,
            TimerFd.class)) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getType() == int.class && !Modifier.isPrivate(field.getModifiers())) {
          claim("(int) " + field.getName(), field.getInt(null));
        }
      }
    }
    for (SocketOption option : SocketOption.values()) {
      claim(option.name(), option.number);
    }
    compile(HEADERS);
  }

  @Test
  void structsMatchTheirLayouts() throws Exception {
    claimStruct("io_uring_params", IoUring.Params.class);
    claimStruct("io_uring_sqe", IoUring.Sqe.class);
    claimStruct("io_uring_cqe", IoUring.Cqe.class);
    claimStruct("msghdr", Messages.Header.class);
    claimStruct("cmsghdr", PacketInfo.Control.class);
    claimStruct("in_pktinfo", PacketInfo.V4.class);
    claimStruct("in6_pktinfo", PacketInfo.V6.class);
    claim("sizeof(struct mmsghdr)", Messages.ENTRY_BYTES);
    claim("offsetof(struct mmsghdr, msg_len)", Messages.Header.BYTES);
    claim("offsetof(struct group_req, gr_group)", Long.BYTES);
    claim("sizeof(struct sockaddr_un)", SockAddr.UN_BYTES);
    claim("offsetof(struct sockaddr_un, sun_path)", SockAddr.UN_PATH);
    claim("sizeof(struct epoll_event)", Epoll.eventBytes(Arch.CURRENT));
    claim("offsetof(struct epoll_event, data)", Epoll.tokenOffset(Arch.CURRENT));
    claim("offsetof(struct sigaction, sa_handler)", 0);
    claim("sizeof(struct timespec)", Timespec.BYTES);
    claim("sizeof(struct sockaddr_storage)", SockAddr.MAX_BYTES);
    claim("sizeof(struct sockaddr_in)", SockAddr.IN_BYTES);
    claim("offsetof(struct sockaddr_in, sin_port)", SockAddr.PORT);
    claim("offsetof(struct sockaddr_in, sin_addr)", SockAddr.IN_ADDR);
    claim("offsetof(struct sockaddr_in, sin_zero)", SockAddr.IN_ZERO);
    claim("sizeof(struct sockaddr_in6)", SockAddr.IN6_BYTES);
    claim("offsetof(struct sockaddr_in6, sin6_addr)", SockAddr.IN6_ADDR);
    claim("offsetof(struct sockaddr_in6, sin6_scope_id)", SockAddr.IN6_SCOPE_ID);
    compile(HEADERS);
  }

  @Test
  void systemCallNumbersMatchThisProcessor() throws Exception {
    claimNumbers(Arch.CURRENT);
    compile("sys/syscall.h");
  }

  @Test
  void systemCallNumbersMatchAarch64() throws Exception {
    claimNumbers(Arch.AARCH64);
    compile("asm-generic/unistd.h"); // the table that aarch64 uses, present on every processor
  }

  private void claimNumbers(Arch arch) {
    for (Syscall syscall : Syscall.values()) {
      claim("__NR_" + syscall.name().toLowerCase(Locale.ROOT), syscall.number(arch));
    }
  }

  private void claimStruct(String struct, Class<?> offsets) throws Exception {
    for (Field field : offsets.getDeclaredFields()) {
      String member = field.getName().toLowerCase(Locale.ROOT).replace("_off_", "_off.");
      claim(
          member.equals("bytes")
              ? "sizeof(struct " + struct + ")"
              : "offsetof(struct " + struct + ", " + member + ")",
          field.getInt(null));
    }
  }

  private void claim(String expression, int value) {
    claims.append("_Static_assert(%s == %d, \"%1$s is not %2$d\");\n".formatted(expression, value));
  }

  private void compile(String headers) throws Exception {
    assertThat(claims).isNotEmpty();
    Process compiler =
        new ProcessBuilder("cc", "-D_GNU_SOURCE", "-fsyntax-only", "-x", "c", "-")
            .redirectErrorStream(true)
            .start();
    try (var source = compiler.outputWriter()) {
      source.write(headers.replaceAll("(\\S+) ?", "#include <$1>\n") + claims);
    }
    String complaints = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    assertThat(compiler.waitFor()).as(complaints).isZero();
  }
}
