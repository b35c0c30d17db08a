/* verbs.h: this folder's verbs. Each gets the arguments from its own name on. */
#ifndef VIEW_VERBS
#define VIEW_VERBS

int verb_diff(int argc, char **argv);
int verb_export(int argc, char **argv);
int verb_report(int argc, char **argv);
int verb_show(int argc, char **argv);
int verb_text(int argc, char **argv);

#endif
