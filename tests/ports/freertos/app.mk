include firmware/solo/app.mk
