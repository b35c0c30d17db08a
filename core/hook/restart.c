/* restart.c: puts the text back, for an image that is to start over. */
#include "base/image.h"
#include "hook/dispatch.h"
#include "patch/key.h"
#include "patch/point.h"
#include "site/site.h"

/* It may come before .bss is clear, so it relies on nothing there, and leaves all as it was. */
int cw_restore_text(const struct cw_port *port)
{
	const struct cw_port *old_port = cw_system.port;
	const struct cw_range old_range = cw_ranges[0];
	int error;

	if (CW_GATED) {
		cw_close_gates();
		return 0;
	}
	cw_system.port = port;
	cw_ranges[0] = (struct cw_range){ 0 };
	cw_describe_image(&cw_ranges[0], port);
	error = cw_sites_put_back(&cw_hook_nobody) ?: cw_keys_put_back() ?: cw_points_put_back();
	cw_ranges[0] = old_range;
	cw_system.port = old_port;
	return error;
}
