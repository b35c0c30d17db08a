/* key.h: static keys and static calls, under the command lock. */
#ifndef CW_PATCH_KEY_H
#define CW_PATCH_KEY_H

#include <callwake/key.h>

#include "base/image.h"

int cw_keys_init(bool link_calls);
int cw_keys_put_back(void); /* turns keys off, and unlinks static calls; no other CPU may run */
void cw_keys_follow_move(const struct cw_shift *text);
int cw_key_change(struct cw_key *key, uintptr_t value);
bool cw_keys_lead_into(uintptr_t start, size_t size);
size_t cw_jump_count(void);
uintptr_t cw_jump_address(size_t index);

#endif
