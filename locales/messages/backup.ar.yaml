backup.title: النسخ الاحتياطية
backup.lead: ملف واحد يضم السياسة والجهات والمستخدمين والإنفاق والسجل وما تبقّى من كل رصيد.
backup.verify: "للتحقق من نسخة دون استعادتها:"
backup.take.title: أخذ نسخة احتياطية الآن
backup.take.lead: تستمر خدمة الطلبات في أثناء ذلك. يبدأ التنزيل بعد إنشاء الملف والتحقق منه.
backup.take.secrets: يحتوي الملف على أسرار بيئة التشغيل هذه، وهو غير مشفّر. احفظه كما تحفظ كلمة المرور.
backup.take.button: تنزيل نسخة احتياطية
backup.schedule.title: النسخ الدوري
backup.schedule.lead: شغّل هذا الأمر من مهمة مجدولة، مع رمز API بدور مدير.
backup.restore.title: الاستعادة
backup.restore.lead: أوقف فلج في كل مكان يعمل فيه، ثم شغّل هذا الأمر.
backup.latest: آخر النسخ وعمليات الاستعادة
backup.empty: لم تُؤخذ أي نسخة احتياطية
backup.empty_help: تظهر هنا كل نسخة احتياطية مع اسم من أخذها.
audit.backup_taken: أخذ نسخة احتياطية
audit.backup.verify: "للتحقق من نسخة دون استعادتها:"
audit.detail.taken: وقت أخذها
audit.detail.backup_file: الملف
error.backup_running: هناك نسخة احتياطية أخرى قيد الإنشاء أو التنزيل. أعد المحاولة بعد انتهائها.
error.backup_no_room: تعذّرت كتابة النسخة الاحتياطية في مجلد بيانات الخادم ({{.Cause}}). أفرغ مساحة فيه، ثم أعد المحاولة.
