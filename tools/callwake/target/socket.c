/* socket.c: connects to a server, by TCP or by a unix socket. */
#include <errno.h>
#include <glib.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/message.h"
#include "target/socket.h"

#define CONNECT_TIMEOUT_S 15

/* The names in /dev/serial/by-path have colons too. */
bool is_network_address(const char *text)
{
	return strchr(text, ':') && !strchr(text, '/');
}

static int connect_to(int family, const struct sockaddr *address, socklen_t size)
{
	const struct timeval timeout = { .tv_sec = CONNECT_TIMEOUT_S };
	int descriptor = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int error;

	setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	if (family != AF_UNIX)
		setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if (descriptor < 0 || !connect(descriptor, address, size))
		return descriptor;
	error = errno;
	close(descriptor);
	errno = error;
	return -1;
}

int socket_open(const char *server)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct sockaddr_un local = { .sun_family = AF_UNIX };
	const char *colon = strrchr(server, ':');
	struct addrinfo *found;
	int descriptor = -1;
	char *host;
	int error;

	if (!is_network_address(server)) {
		if (strlen(server) >= sizeof(local.sun_path))
			die("the socket's path is too long: %s", server);
		memcpy(local.sun_path, server, strlen(server));
		return connect_to(AF_UNIX, (struct sockaddr *)&local, sizeof(local));
	}

	/* Without a host, that is the loopback address. */
	host = g_strndup(server, (size_t)(colon - server));
	error = getaddrinfo(*host ? host : NULL, colon + 1, &hints, &found);
	if (error)
		die("cannot find %s: %s", server, gai_strerror(error));
	for (const struct addrinfo *each = found; each && descriptor < 0; each = each->ai_next)
		descriptor = connect_to(each->ai_family, each->ai_addr, each->ai_addrlen);
	error = errno;
	freeaddrinfo(found);
	g_free(host);
	errno = error;
	return descriptor;
}
