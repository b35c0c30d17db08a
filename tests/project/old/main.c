#error "app.mk leaves this folder out"
