/* activate COMMAND...: runs COMMAND twice on one listening loopback socket, passed as systemd does. */
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  if (argc < 2 || bind(fd, (struct sockaddr *)&address, sizeof address) || listen(fd, 1024) || dup2(fd, 3) < 0) {
    perror("activate");
    return 1;
  }
  for (int i = 0; i < 2; i++) {
    if (fork() == 0) {
      char pid[16];
      snprintf(pid, sizeof pid, "%d", getpid());
      setenv("LISTEN_PID", pid, 1);
      setenv("LISTEN_FDS", "1", 1);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      execv(argv[1], argv + 1);
      return 1;
    }
  }
  while (wait(NULL) > 0) {}
  return 0;
}
