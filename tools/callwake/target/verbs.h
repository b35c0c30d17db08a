/* verbs.h: this folder's verbs. Each gets the arguments from its own name on. */
#ifndef TARGET_VERBS
#define TARGET_VERBS

int verb_build(int argc, char **argv);
int verb_monitor(int argc, char **argv);
int verb_pull(int argc, char **argv);
int verb_run(int argc, char **argv);
int verb_send(int argc, char **argv);
int verb_stacks(int argc, char **argv);

#endif
