/* socket.h: connections to a GDB server or a console. */
#ifndef TARGET_SOCKET_H
#define TARGET_SOCKET_H

#include <stdbool.h>

/* HOST:PORT or :PORT, rather than a path. */
bool is_network_address(const char *text);

/* Takes one of those, or a unix socket's path. Returns -1 and sets errno if nothing answers. */
int socket_open(const char *server);

#endif
